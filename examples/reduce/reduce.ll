; ModuleID = '<stdin>'
source_filename = "reduce.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @reduce(ptr addrspace(1) noundef align 4 captures(none) %total, ptr addrspace(1) noundef readonly align 4 captures(none) %values, ptr addrspace(3) noundef align 4 captures(none) %partial) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !22
  %1 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !25
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 40, !dbg !25
  %3 = load i64, ptr addrspace(4) %2, align 8, !dbg !25, !tbaa !26
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !25
  %5 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12, !dbg !25
  %6 = load i16, ptr addrspace(4) %5, align 4, !dbg !25
  %7 = zext i16 %6 to i32, !dbg !25
  %8 = mul i32 %4, %7, !dbg !25
  %9 = add i32 %8, %0, !dbg !25
  %10 = zext i32 %9 to i64, !dbg !25
  %11 = getelementptr i32, ptr addrspace(1) %values, i64 %3, !dbg !28
  %arrayidx.i = getelementptr i32, ptr addrspace(1) %11, i64 %10, !dbg !28
  %12 = load i32, ptr addrspace(1) %arrayidx.i, align 4, !dbg !28, !tbaa !10, !amdgpu.noclobber !16
  %arrayidx2.i = getelementptr inbounds nuw i32, ptr addrspace(3) %partial, i32 %0, !dbg !29
  store i32 %12, ptr addrspace(3) %arrayidx2.i, align 4, !dbg !30, !tbaa !10
  %13 = load i32, ptr addrspace(4) %1, align 8, !dbg !31, !tbaa !10
  %14 = icmp ult i32 %4, %13, !dbg !31
  %15 = select i1 %14, i64 12, i64 18, !dbg !31
  %16 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 %15, !dbg !31
  %17 = load i16, ptr addrspace(4) %16, align 2, !dbg !31, !tbaa !32
  %18 = lshr i16 %17, 1, !dbg !34
  %cmp.not.i1 = icmp eq i16 %18, 0, !dbg !35
  br i1 %cmp.not.i1, label %for.cond.cleanup.i, label %for.body.i.preheader, !dbg !36

for.body.i.preheader:                             ; preds = %entry
  %conv4.i = zext nneg i16 %18 to i32, !dbg !31
  br label %for.body.i, !dbg !36

for.cond.cleanup.i:                               ; preds = %for.inc.i, %entry
  %cmp14.i = icmp eq i32 %0, 0, !dbg !37
  br i1 %cmp14.i, label %if.then16.i, label %__clang_ocl_kern_imp_reduce.exit, !dbg !37

for.body.i:                                       ; preds = %for.body.i.preheader, %for.inc.i
  %stride.0.i2 = phi i32 [ %div1312.i, %for.inc.i ], [ %conv4.i, %for.body.i.preheader ]
  fence syncscope("workgroup") release, !dbg !38
  tail call void @llvm.amdgcn.s.barrier(), !dbg !38
  fence syncscope("workgroup") acquire, !dbg !38
  %cmp6.i = icmp samesign ugt i32 %stride.0.i2, %0, !dbg !39
  br i1 %cmp6.i, label %if.then.i, label %for.inc.i, !dbg !39

if.then.i:                                        ; preds = %for.body.i
  %gep = getelementptr inbounds nuw i32, ptr addrspace(3) %arrayidx2.i, i32 %stride.0.i2
  %19 = load i32, ptr addrspace(3) %gep, align 4, !dbg !40, !tbaa !10
  %20 = load i32, ptr addrspace(3) %arrayidx2.i, align 4, !dbg !41, !tbaa !10
  %add12.i = add i32 %20, %19, !dbg !41
  store i32 %add12.i, ptr addrspace(3) %arrayidx2.i, align 4, !dbg !41, !tbaa !10
  br label %for.inc.i, !dbg !42

for.inc.i:                                        ; preds = %if.then.i, %for.body.i
  %div1312.i = lshr i32 %stride.0.i2, 1, !dbg !43
  %cmp.not.i = icmp eq i32 %div1312.i, 0, !dbg !35
  br i1 %cmp.not.i, label %for.cond.cleanup.i, label %for.body.i, !dbg !36, !llvm.loop !44

if.then16.i:                                      ; preds = %for.cond.cleanup.i
  %21 = load i32, ptr addrspace(3) %partial, align 4, !dbg !46, !tbaa !10
  %22 = atomicrmw add ptr addrspace(1) %total, i32 %21 syncscope("agent-one-as") monotonic, align 4, !dbg !47
  br label %__clang_ocl_kern_imp_reduce.exit, !dbg !47

__clang_ocl_kern_imp_reduce.exit:                 ; preds = %for.cond.cleanup.i, %if.then16.i
  ret void, !dbg !48
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_reduce(ptr addrspace(1) noundef align 4 captures(none) %total, ptr addrspace(1) noundef readonly align 4 captures(none) %values, ptr addrspace(3) noundef align 4 captures(none) %partial) local_unnamed_addr #1 !dbg !23 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !49
  %1 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !50
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 40, !dbg !50
  %3 = load i64, ptr addrspace(4) %2, align 8, !dbg !50, !tbaa !26
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !50
  %5 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12, !dbg !50
  %6 = load i16, ptr addrspace(4) %5, align 4, !dbg !50
  %7 = zext i16 %6 to i32, !dbg !50
  %8 = mul i32 %4, %7, !dbg !50
  %9 = add i32 %8, %0, !dbg !50
  %10 = zext i32 %9 to i64, !dbg !50
  %11 = getelementptr i32, ptr addrspace(1) %values, i64 %3, !dbg !51
  %arrayidx = getelementptr i32, ptr addrspace(1) %11, i64 %10, !dbg !51
  %12 = load i32, ptr addrspace(1) %arrayidx, align 4, !dbg !51, !tbaa !10
  %arrayidx2 = getelementptr inbounds nuw i32, ptr addrspace(3) %partial, i32 %0, !dbg !52
  store i32 %12, ptr addrspace(3) %arrayidx2, align 4, !dbg !53, !tbaa !10
  %13 = load i32, ptr addrspace(4) %1, align 8, !dbg !54, !tbaa !10
  %14 = icmp ult i32 %4, %13, !dbg !54
  %15 = select i1 %14, i64 12, i64 18, !dbg !54
  %16 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 %15, !dbg !54
  %17 = load i16, ptr addrspace(4) %16, align 2, !dbg !54, !tbaa !32
  %18 = lshr i16 %17, 1, !dbg !55
  %cmp.not13 = icmp eq i16 %18, 0, !dbg !56
  br i1 %cmp.not13, label %for.cond.cleanup, label %for.body.preheader, !dbg !57

for.body.preheader:                               ; preds = %entry
  %conv4 = zext nneg i16 %18 to i32, !dbg !54
  br label %for.body, !dbg !57

for.cond.cleanup:                                 ; preds = %for.inc, %entry
  %cmp14 = icmp eq i32 %0, 0, !dbg !58
  br i1 %cmp14, label %if.then16, label %if.end19, !dbg !58

for.body:                                         ; preds = %for.body.preheader, %for.inc
  %stride.014 = phi i32 [ %div1312, %for.inc ], [ %conv4, %for.body.preheader ]
  fence syncscope("workgroup") release, !dbg !59
  tail call void @llvm.amdgcn.s.barrier(), !dbg !59
  fence syncscope("workgroup") acquire, !dbg !59
  %cmp6 = icmp samesign ugt i32 %stride.014, %0, !dbg !60
  br i1 %cmp6, label %if.then, label %for.inc, !dbg !60

if.then:                                          ; preds = %for.body
  %gep = getelementptr inbounds nuw i32, ptr addrspace(3) %arrayidx2, i32 %stride.014
  %19 = load i32, ptr addrspace(3) %gep, align 4, !dbg !61, !tbaa !10
  %20 = load i32, ptr addrspace(3) %arrayidx2, align 4, !dbg !62, !tbaa !10
  %add12 = add i32 %20, %19, !dbg !62
  store i32 %add12, ptr addrspace(3) %arrayidx2, align 4, !dbg !62, !tbaa !10
  br label %for.inc, !dbg !63

for.inc:                                          ; preds = %for.body, %if.then
  %div1312 = lshr i32 %stride.014, 1, !dbg !64
  %cmp.not = icmp eq i32 %div1312, 0, !dbg !56
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body, !dbg !57, !llvm.loop !65

if.then16:                                        ; preds = %for.cond.cleanup
  %21 = load i32, ptr addrspace(3) %partial, align 4, !dbg !67, !tbaa !10
  %22 = atomicrmw add ptr addrspace(1) %total, i32 %21 syncscope("agent-one-as") monotonic, align 4, !dbg !68
  br label %if.end19, !dbg !68

if.end19:                                         ; preds = %if.then16, %for.cond.cleanup
  ret void, !dbg !69
}

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "reduce.cl", directory: ".", checksumkind: CSK_MD5, checksum: "902c4f063c50f89cc369a13b6e8123e9")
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
!14 = distinct !DISubprogram(name: "reduce", scope: !1, file: !1, line: 1, type: !15, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 1, i32 3}
!18 = !{!"none", !"none", !"none"}
!19 = !{!"atomic_uint*", !"uint*", !"uint*"}
!20 = !{!"_Atomic(unsigned int)*", !"uint*", !"uint*"}
!21 = !{!"", !"const", !""}
!22 = !DILocation(line: 2, column: 17, scope: !23, inlinedAt: !24)
!23 = distinct !DISubprogram(name: "reduce", scope: !1, file: !1, line: 1, type: !15, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!24 = distinct !DILocation(line: 1, column: 95, scope: !14)
!25 = !DILocation(line: 3, column: 28, scope: !23, inlinedAt: !24)
!26 = !{!27, !27, i64 0}
!27 = !{!"long", !12, i64 0}
!28 = !DILocation(line: 3, column: 21, scope: !23, inlinedAt: !24)
!29 = !DILocation(line: 3, column: 5, scope: !23, inlinedAt: !24)
!30 = !DILocation(line: 3, column: 19, scope: !23, inlinedAt: !24)
!31 = !DILocation(line: 4, column: 24, scope: !23, inlinedAt: !24)
!32 = !{!33, !33, i64 0}
!33 = !{!"short", !12, i64 0}
!34 = !DILocation(line: 4, column: 42, scope: !23, inlinedAt: !24)
!35 = !DILocation(line: 4, column: 54, scope: !23, inlinedAt: !24)
!36 = !DILocation(line: 4, column: 5, scope: !23, inlinedAt: !24)
!37 = !DILocation(line: 8, column: 14, scope: !23, inlinedAt: !24)
!38 = !DILocation(line: 5, column: 9, scope: !23, inlinedAt: !24)
!39 = !DILocation(line: 6, column: 18, scope: !23, inlinedAt: !24)
!40 = !DILocation(line: 6, column: 45, scope: !23, inlinedAt: !24)
!41 = !DILocation(line: 6, column: 42, scope: !23, inlinedAt: !24)
!42 = !DILocation(line: 6, column: 28, scope: !23, inlinedAt: !24)
!43 = !DILocation(line: 4, column: 66, scope: !23, inlinedAt: !24)
!44 = distinct !{!44, !36, !45}
!45 = !DILocation(line: 7, column: 5, scope: !23, inlinedAt: !24)
!46 = !DILocation(line: 8, column: 53, scope: !23, inlinedAt: !24)
!47 = !DILocation(line: 8, column: 20, scope: !23, inlinedAt: !24)
!48 = !DILocation(line: 9, column: 1, scope: !14)
!49 = !DILocation(line: 2, column: 17, scope: !23)
!50 = !DILocation(line: 3, column: 28, scope: !23)
!51 = !DILocation(line: 3, column: 21, scope: !23)
!52 = !DILocation(line: 3, column: 5, scope: !23)
!53 = !DILocation(line: 3, column: 19, scope: !23)
!54 = !DILocation(line: 4, column: 24, scope: !23)
!55 = !DILocation(line: 4, column: 42, scope: !23)
!56 = !DILocation(line: 4, column: 54, scope: !23)
!57 = !DILocation(line: 4, column: 5, scope: !23)
!58 = !DILocation(line: 8, column: 14, scope: !23)
!59 = !DILocation(line: 5, column: 9, scope: !23)
!60 = !DILocation(line: 6, column: 18, scope: !23)
!61 = !DILocation(line: 6, column: 45, scope: !23)
!62 = !DILocation(line: 6, column: 42, scope: !23)
!63 = !DILocation(line: 6, column: 28, scope: !23)
!64 = !DILocation(line: 4, column: 66, scope: !23)
!65 = distinct !{!65, !57, !66}
!66 = !DILocation(line: 7, column: 5, scope: !23)
!67 = !DILocation(line: 8, column: 53, scope: !23)
!68 = !DILocation(line: 8, column: 20, scope: !23)
!69 = !DILocation(line: 9, column: 1, scope: !23)
