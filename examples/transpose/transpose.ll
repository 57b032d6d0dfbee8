; ModuleID = 'transpose.cl'
source_filename = "transpose.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@transpose.tile = internal unnamed_addr addrspace(3) global [32 x [32 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @transpose(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in, i32 noundef %n) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %0 = tail call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !21
  %1 = tail call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y(), !dbg !24
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !25
  %conv4.i = shl i32 %2, 5, !dbg !26
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !27
  %conv7.i = shl i32 %3, 5, !dbg !28
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @transpose.tile, i32 %0, !dbg !29
  %cmp.i1 = icmp samesign ult i32 %1, 32, !dbg !30
  br i1 %cmp.i1, label %for.body.i.lr.ph, label %for.cond.cleanup.i, !dbg !31

for.body.i.lr.ph:                                 ; preds = %entry
  %add10.i = add i32 %conv4.i, %0
  br label %for.body.i, !dbg !31

for.cond.cleanup.i:                               ; preds = %for.body.i, %entry
  fence syncscope("workgroup") release, !dbg !32
  tail call void @llvm.amdgcn.s.barrier(), !dbg !32
  fence syncscope("workgroup") acquire, !dbg !32
  br i1 %cmp.i1, label %for.body23.i.lr.ph, label %__clang_ocl_kern_imp_transpose.exit, !dbg !33

for.body23.i.lr.ph:                               ; preds = %for.cond.cleanup.i
  %arrayidx25.i = getelementptr inbounds nuw [32 x float], ptr addrspace(3) @transpose.tile, i32 %0
  %add30.i = add i32 %conv7.i, %0
  br label %for.body23.i, !dbg !33

for.body.i:                                       ; preds = %for.body.i.lr.ph, %for.body.i
  %row.0.i2 = phi i32 [ %1, %for.body.i.lr.ph ], [ %add16.i, %for.body.i ]
  %add.i = add nuw nsw i32 %row.0.i2, %conv7.i, !dbg !34
  %mul9.i = mul i32 %add.i, %n, !dbg !35
  %add11.i = add i32 %add10.i, %mul9.i, !dbg !36
  %idxprom.i = zext i32 %add11.i to i64, !dbg !37
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom.i, !dbg !37
  %4 = load float, ptr addrspace(1) %arrayidx.i, align 4, !dbg !37, !tbaa !38, !amdgpu.noclobber !16
  %gep = getelementptr inbounds nuw [32 x float], ptr addrspace(3) %invariant.gep, i32 %row.0.i2, !dbg !40
  store float %4, ptr addrspace(3) %gep, align 4, !dbg !41, !tbaa !38
  %add16.i = add nuw nsw i32 %row.0.i2, 8, !dbg !42
  %cmp.i = icmp samesign ult i32 %row.0.i2, 24, !dbg !30
  br i1 %cmp.i, label %for.body.i, label %for.cond.cleanup.i, !dbg !31, !llvm.loop !43

for.body23.i:                                     ; preds = %for.body23.i.lr.ph, %for.body23.i
  %row17.0.i4 = phi i32 [ %1, %for.body23.i.lr.ph ], [ %add35.i, %for.body23.i ]
  %arrayidx27.i = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx25.i, i32 %row17.0.i4, !dbg !45
  %5 = load float, ptr addrspace(3) %arrayidx27.i, align 4, !dbg !45, !tbaa !38
  %add28.i = add nuw nsw i32 %row17.0.i4, %conv4.i, !dbg !46
  %mul29.i = mul i32 %add28.i, %n, !dbg !47
  %add31.i = add i32 %add30.i, %mul29.i, !dbg !48
  %idxprom32.i = zext i32 %add31.i to i64, !dbg !49
  %arrayidx33.i = getelementptr inbounds nuw float, ptr addrspace(1) %out, i64 %idxprom32.i, !dbg !49
  store float %5, ptr addrspace(1) %arrayidx33.i, align 4, !dbg !50, !tbaa !38
  %add35.i = add nuw nsw i32 %row17.0.i4, 8, !dbg !51
  %cmp19.i = icmp samesign ult i32 %row17.0.i4, 24, !dbg !52
  br i1 %cmp19.i, label %for.body23.i, label %__clang_ocl_kern_imp_transpose.exit, !dbg !33, !llvm.loop !53

__clang_ocl_kern_imp_transpose.exit:              ; preds = %for.body23.i, %for.cond.cleanup.i
  ret void, !dbg !55
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_transpose(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in, i32 noundef %n) local_unnamed_addr #1 !dbg !22 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %0 = tail call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !56
  %1 = tail call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y(), !dbg !57
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !58
  %conv4 = shl i32 %2, 5, !dbg !59
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !60
  %conv7 = shl i32 %3, 5, !dbg !61
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @transpose.tile, i32 %0, !dbg !62
  %cmp50 = icmp samesign ult i32 %1, 32, !dbg !63
  br i1 %cmp50, label %for.body.lr.ph, label %for.cond.cleanup, !dbg !64

for.body.lr.ph:                                   ; preds = %entry
  %add10 = add i32 %conv4, %0
  br label %for.body, !dbg !64

for.cond.cleanup:                                 ; preds = %for.body, %entry
  fence syncscope("workgroup") release, !dbg !65
  tail call void @llvm.amdgcn.s.barrier(), !dbg !65
  fence syncscope("workgroup") acquire, !dbg !65
  br i1 %cmp50, label %for.body23.lr.ph, label %for.cond.cleanup21, !dbg !66

for.body23.lr.ph:                                 ; preds = %for.cond.cleanup
  %arrayidx25 = getelementptr inbounds nuw [32 x float], ptr addrspace(3) @transpose.tile, i32 %0
  %add30 = add i32 %conv7, %0
  br label %for.body23, !dbg !66

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %row.051 = phi i32 [ %1, %for.body.lr.ph ], [ %add16, %for.body ]
  %add = add nuw nsw i32 %row.051, %conv7, !dbg !67
  %mul9 = mul i32 %add, %n, !dbg !68
  %add11 = add i32 %add10, %mul9, !dbg !69
  %idxprom = zext i32 %add11 to i64, !dbg !70
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom, !dbg !70
  %4 = load float, ptr addrspace(1) %arrayidx, align 4, !dbg !70, !tbaa !38
  %gep = getelementptr inbounds nuw [32 x float], ptr addrspace(3) %invariant.gep, i32 %row.051, !dbg !71
  store float %4, ptr addrspace(3) %gep, align 4, !dbg !72, !tbaa !38
  %add16 = add nuw nsw i32 %row.051, 8, !dbg !73
  %cmp = icmp samesign ult i32 %row.051, 24, !dbg !63
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !64, !llvm.loop !74

for.cond.cleanup21:                               ; preds = %for.body23, %for.cond.cleanup
  ret void, !dbg !76

for.body23:                                       ; preds = %for.body23.lr.ph, %for.body23
  %row17.053 = phi i32 [ %1, %for.body23.lr.ph ], [ %add35, %for.body23 ]
  %arrayidx27 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx25, i32 %row17.053, !dbg !77
  %5 = load float, ptr addrspace(3) %arrayidx27, align 4, !dbg !77, !tbaa !38
  %add28 = add nuw nsw i32 %row17.053, %conv4, !dbg !78
  %mul29 = mul i32 %add28, %n, !dbg !79
  %add31 = add i32 %add30, %mul29, !dbg !80
  %idxprom32 = zext i32 %add31 to i64, !dbg !81
  %arrayidx33 = getelementptr inbounds nuw float, ptr addrspace(1) %out, i64 %idxprom32, !dbg !81
  store float %5, ptr addrspace(1) %arrayidx33, align 4, !dbg !82, !tbaa !38
  %add35 = add nuw nsw i32 %row17.053, 8, !dbg !83
  %cmp19 = icmp samesign ult i32 %row17.053, 24, !dbg !84
  br i1 %cmp19, label %for.body23, label %for.cond.cleanup21, !dbg !66, !llvm.loop !85
}

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "transpose.cl", directory: ".", checksumkind: CSK_MD5, checksum: "1311c85d6f089c13735db4c4071195bd")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 2, i32 0}
!8 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!9 = !{!"clang version 19.1.7 (https://github.com/conda-forge/clangdev-feedstock 966d7cbbe6cf2286c2ec30c49d8e957ba220cf18)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C/C++ TBAA"}
!14 = distinct !DISubprogram(name: "transpose", scope: !1, file: !1, line: 6, type: !15, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 1, i32 0}
!18 = !{!"none", !"none", !"none"}
!19 = !{!"float*", !"float*", !"uint"}
!20 = !{!"", !"const", !""}
!21 = !DILocation(line: 8, column: 14, scope: !22, inlinedAt: !23)
!22 = distinct !DISubprogram(name: "transpose", scope: !1, file: !1, line: 6, type: !15, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!23 = distinct !DILocation(line: 6, column: 74, scope: !14)
!24 = !DILocation(line: 8, column: 35, scope: !22, inlinedAt: !23)
!25 = !DILocation(line: 8, column: 64, scope: !22, inlinedAt: !23)
!26 = !DILocation(line: 8, column: 59, scope: !22, inlinedAt: !23)
!27 = !DILocation(line: 8, column: 92, scope: !22, inlinedAt: !23)
!28 = !DILocation(line: 8, column: 87, scope: !22, inlinedAt: !23)
!29 = !DILocation(line: 9, column: 10, scope: !22, inlinedAt: !23)
!30 = !DILocation(line: 9, column: 28, scope: !22, inlinedAt: !23)
!31 = !DILocation(line: 9, column: 5, scope: !22, inlinedAt: !23)
!32 = !DILocation(line: 10, column: 5, scope: !22, inlinedAt: !23)
!33 = !DILocation(line: 11, column: 5, scope: !22, inlinedAt: !23)
!34 = !DILocation(line: 9, column: 67, scope: !22, inlinedAt: !23)
!35 = !DILocation(line: 9, column: 74, scope: !22, inlinedAt: !23)
!36 = !DILocation(line: 9, column: 85, scope: !22, inlinedAt: !23)
!37 = !DILocation(line: 9, column: 59, scope: !22, inlinedAt: !23)
!38 = !{!39, !39, i64 0}
!39 = !{!"float", !12, i64 0}
!40 = !DILocation(line: 9, column: 44, scope: !22, inlinedAt: !23)
!41 = !DILocation(line: 9, column: 57, scope: !22, inlinedAt: !23)
!42 = !DILocation(line: 9, column: 38, scope: !22, inlinedAt: !23)
!43 = distinct !{!43, !31, !44}
!44 = !DILocation(line: 9, column: 88, scope: !22, inlinedAt: !23)
!45 = !DILocation(line: 11, column: 78, scope: !22, inlinedAt: !23)
!46 = !DILocation(line: 11, column: 54, scope: !22, inlinedAt: !23)
!47 = !DILocation(line: 11, column: 61, scope: !22, inlinedAt: !23)
!48 = !DILocation(line: 11, column: 71, scope: !22, inlinedAt: !23)
!49 = !DILocation(line: 11, column: 44, scope: !22, inlinedAt: !23)
!50 = !DILocation(line: 11, column: 76, scope: !22, inlinedAt: !23)
!51 = !DILocation(line: 11, column: 38, scope: !22, inlinedAt: !23)
!52 = !DILocation(line: 11, column: 28, scope: !22, inlinedAt: !23)
!53 = distinct !{!53, !33, !54}
!54 = !DILocation(line: 11, column: 89, scope: !22, inlinedAt: !23)
!55 = !DILocation(line: 12, column: 1, scope: !14)
!56 = !DILocation(line: 8, column: 14, scope: !22)
!57 = !DILocation(line: 8, column: 35, scope: !22)
!58 = !DILocation(line: 8, column: 64, scope: !22)
!59 = !DILocation(line: 8, column: 59, scope: !22)
!60 = !DILocation(line: 8, column: 92, scope: !22)
!61 = !DILocation(line: 8, column: 87, scope: !22)
!62 = !DILocation(line: 9, column: 10, scope: !22)
!63 = !DILocation(line: 9, column: 28, scope: !22)
!64 = !DILocation(line: 9, column: 5, scope: !22)
!65 = !DILocation(line: 10, column: 5, scope: !22)
!66 = !DILocation(line: 11, column: 5, scope: !22)
!67 = !DILocation(line: 9, column: 67, scope: !22)
!68 = !DILocation(line: 9, column: 74, scope: !22)
!69 = !DILocation(line: 9, column: 85, scope: !22)
!70 = !DILocation(line: 9, column: 59, scope: !22)
!71 = !DILocation(line: 9, column: 44, scope: !22)
!72 = !DILocation(line: 9, column: 57, scope: !22)
!73 = !DILocation(line: 9, column: 38, scope: !22)
!74 = distinct !{!74, !64, !75}
!75 = !DILocation(line: 9, column: 88, scope: !22)
!76 = !DILocation(line: 12, column: 1, scope: !22)
!77 = !DILocation(line: 11, column: 78, scope: !22)
!78 = !DILocation(line: 11, column: 54, scope: !22)
!79 = !DILocation(line: 11, column: 61, scope: !22)
!80 = !DILocation(line: 11, column: 71, scope: !22)
!81 = !DILocation(line: 11, column: 44, scope: !22)
!82 = !DILocation(line: 11, column: 76, scope: !22)
!83 = !DILocation(line: 11, column: 38, scope: !22)
!84 = !DILocation(line: 11, column: 28, scope: !22)
!85 = distinct !{!85, !66, !86}
!86 = !DILocation(line: 11, column: 89, scope: !22)
