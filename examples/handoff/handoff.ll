; ModuleID = '<stdin>'
source_filename = "handoff.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nounwind
define protected amdgpu_kernel void @handoff(ptr addrspace(1) noundef writeonly align 4 captures(none) %total, ptr addrspace(1) noundef align 4 captures(none) %partial, ptr addrspace(1) noundef align 4 captures(none) %arrived) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  %0 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !22
  %1 = load i32, ptr addrspace(4) %0, align 4, !dbg !22, !tbaa !10
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 18, !dbg !22
  %3 = load i16, ptr addrspace(4) %2, align 2, !dbg !22, !tbaa !25
  %4 = icmp ne i16 %3, 0, !dbg !22
  %5 = zext i1 %4 to i32, !dbg !22
  %6 = add i32 %1, %5, !dbg !22
  %7 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !27
  %cmp.not.i = icmp eq i32 %7, 0, !dbg !28
  br i1 %cmp.not.i, label %if.end.i, label %__clang_ocl_kern_imp_handoff.exit, !dbg !28

if.end.i:                                         ; preds = %entry
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !29
  %9 = zext i32 %8 to i64, !dbg !29
  %add.i = add i32 %8, 1, !dbg !30
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %9, !dbg !31
  store i32 %add.i, ptr addrspace(1) %arrayidx.i, align 4, !dbg !32, !tbaa !10
  tail call void @llvm.amdgcn.s.waitcnt(i32 0), !dbg !33
  %10 = atomicrmw add ptr addrspace(1) %arrived, i32 1 syncscope("agent-one-as") acquire, align 4, !dbg !34
  %sub.i = add i32 %6, -1, !dbg !35
  %cmp6.i = icmp ult i32 %10, %sub.i, !dbg !36
  br i1 %cmp6.i, label %__clang_ocl_kern_imp_handoff.exit, label %for.cond.i.preheader, !dbg !36

for.cond.i.preheader:                             ; preds = %if.end.i
  %cmp10.i1.not = icmp eq i32 %6, 0, !dbg !37
  br i1 %cmp10.i1.not, label %for.cond.cleanup.i, label %for.body.i.preheader, !dbg !38

for.body.i.preheader:                             ; preds = %for.cond.i.preheader
  %min.iters.check = icmp ult i32 %6, 4, !dbg !38
  br i1 %min.iters.check, label %for.body.i.preheader6, label %vector.ph, !dbg !38

vector.ph:                                        ; preds = %for.body.i.preheader
  %n.vec = and i32 %6, -4
  br label %vector.body, !dbg !38

vector.body:                                      ; preds = %vector.body, %vector.ph
  %index = phi i32 [ 0, %vector.ph ], [ %index.next, %vector.body ], !dbg !39
  %vec.phi = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %14, %vector.body ]
  %vec.phi4 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %15, %vector.body ]
  %11 = zext i32 %index to i64, !dbg !40
  %12 = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %11, !dbg !40
  %13 = getelementptr inbounds nuw i8, ptr addrspace(1) %12, i64 8, !dbg !40
  %wide.load = load <2 x i32>, ptr addrspace(1) %12, align 4, !dbg !40, !tbaa !10
  %wide.load5 = load <2 x i32>, ptr addrspace(1) %13, align 4, !dbg !40, !tbaa !10
  %14 = add <2 x i32> %wide.load, %vec.phi, !dbg !41
  %15 = add <2 x i32> %wide.load5, %vec.phi4, !dbg !41
  %index.next = add nuw i32 %index, 4, !dbg !39
  %16 = icmp eq i32 %index.next, %n.vec, !dbg !38
  br i1 %16, label %middle.block, label %vector.body, !dbg !38, !llvm.loop !42

middle.block:                                     ; preds = %vector.body
  %bin.rdx = add <2 x i32> %15, %14, !dbg !38
  %17 = tail call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %bin.rdx), !dbg !38
  %cmp.n = icmp eq i32 %6, %n.vec, !dbg !38
  br i1 %cmp.n, label %for.cond.cleanup.i, label %for.body.i.preheader6, !dbg !38

for.body.i.preheader6:                            ; preds = %for.body.i.preheader, %middle.block
  %i.0.i3.ph = phi i32 [ 0, %for.body.i.preheader ], [ %n.vec, %middle.block ]
  %sum.0.i2.ph = phi i32 [ 0, %for.body.i.preheader ], [ %17, %middle.block ]
  br label %for.body.i, !dbg !38

for.cond.cleanup.i:                               ; preds = %for.body.i, %middle.block, %for.cond.i.preheader
  %sum.0.i.lcssa = phi i32 [ 0, %for.cond.i.preheader ], [ %17, %middle.block ], [ %add14.i, %for.body.i ], !dbg !45
  store i32 %sum.0.i.lcssa, ptr addrspace(1) %total, align 4, !dbg !46, !tbaa !10
  br label %__clang_ocl_kern_imp_handoff.exit, !dbg !47

for.body.i:                                       ; preds = %for.body.i.preheader6, %for.body.i
  %i.0.i3 = phi i32 [ %inc.i, %for.body.i ], [ %i.0.i3.ph, %for.body.i.preheader6 ]
  %sum.0.i2 = phi i32 [ %add14.i, %for.body.i ], [ %sum.0.i2.ph, %for.body.i.preheader6 ]
  %idxprom12.i = zext i32 %i.0.i3 to i64, !dbg !40
  %arrayidx13.i = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %idxprom12.i, !dbg !40
  %18 = load i32, ptr addrspace(1) %arrayidx13.i, align 4, !dbg !40, !tbaa !10
  %add14.i = add i32 %18, %sum.0.i2, !dbg !41
  %inc.i = add nuw i32 %i.0.i3, 1, !dbg !39
  %exitcond.not = icmp eq i32 %inc.i, %6, !dbg !37
  br i1 %exitcond.not, label %for.cond.cleanup.i, label %for.body.i, !dbg !38, !llvm.loop !48

__clang_ocl_kern_imp_handoff.exit:                ; preds = %entry, %if.end.i, %for.cond.cleanup.i
  ret void, !dbg !50
}

; Function Attrs: alwaysinline nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_handoff(ptr addrspace(1) noundef writeonly align 4 captures(none) %total, ptr addrspace(1) noundef align 4 captures(none) %partial, ptr addrspace(1) noundef align 4 captures(none) %arrived) local_unnamed_addr #1 !dbg !23 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  %0 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !51
  %1 = load i32, ptr addrspace(4) %0, align 4, !dbg !51, !tbaa !10
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 18, !dbg !51
  %3 = load i16, ptr addrspace(4) %2, align 2, !dbg !51, !tbaa !25
  %4 = icmp ne i16 %3, 0, !dbg !51
  %5 = zext i1 %4 to i32, !dbg !51
  %6 = add i32 %1, %5, !dbg !51
  %7 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !52
  %cmp.not = icmp eq i32 %7, 0, !dbg !53
  br i1 %cmp.not, label %if.end, label %cleanup, !dbg !53

if.end:                                           ; preds = %entry
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !54
  %9 = zext i32 %8 to i64, !dbg !54
  %add = add i32 %8, 1, !dbg !55
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %9, !dbg !56
  store i32 %add, ptr addrspace(1) %arrayidx, align 4, !dbg !57, !tbaa !10
  tail call void @llvm.amdgcn.s.waitcnt(i32 0), !dbg !58
  %10 = atomicrmw add ptr addrspace(1) %arrived, i32 1 syncscope("agent-one-as") acquire, align 4, !dbg !59
  %sub = add i32 %6, -1, !dbg !60
  %cmp6 = icmp ult i32 %10, %sub, !dbg !61
  br i1 %cmp6, label %cleanup, label %for.cond.preheader, !dbg !61

for.cond.preheader:                               ; preds = %if.end
  %cmp107.not = icmp eq i32 %6, 0, !dbg !62
  br i1 %cmp107.not, label %for.cond.cleanup, label %for.body.preheader, !dbg !63

for.body.preheader:                               ; preds = %for.cond.preheader
  %min.iters.check = icmp ult i32 %6, 4, !dbg !63
  br i1 %min.iters.check, label %for.body.preheader12, label %vector.ph, !dbg !63

vector.ph:                                        ; preds = %for.body.preheader
  %n.vec = and i32 %6, -4
  br label %vector.body, !dbg !63

vector.body:                                      ; preds = %vector.body, %vector.ph
  %index = phi i32 [ 0, %vector.ph ], [ %index.next, %vector.body ], !dbg !64
  %vec.phi = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %14, %vector.body ]
  %vec.phi10 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %15, %vector.body ]
  %11 = zext i32 %index to i64, !dbg !65
  %12 = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %11, !dbg !65
  %13 = getelementptr inbounds nuw i8, ptr addrspace(1) %12, i64 8, !dbg !65
  %wide.load = load <2 x i32>, ptr addrspace(1) %12, align 4, !dbg !65, !tbaa !10
  %wide.load11 = load <2 x i32>, ptr addrspace(1) %13, align 4, !dbg !65, !tbaa !10
  %14 = add <2 x i32> %wide.load, %vec.phi, !dbg !66
  %15 = add <2 x i32> %wide.load11, %vec.phi10, !dbg !66
  %index.next = add nuw i32 %index, 4, !dbg !64
  %16 = icmp eq i32 %index.next, %n.vec, !dbg !63
  br i1 %16, label %middle.block, label %vector.body, !dbg !63, !llvm.loop !67

middle.block:                                     ; preds = %vector.body
  %bin.rdx = add <2 x i32> %15, %14, !dbg !63
  %17 = tail call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %bin.rdx), !dbg !63
  %cmp.n = icmp eq i32 %6, %n.vec, !dbg !63
  br i1 %cmp.n, label %for.cond.cleanup, label %for.body.preheader12, !dbg !63

for.body.preheader12:                             ; preds = %for.body.preheader, %middle.block
  %i.09.ph = phi i32 [ 0, %for.body.preheader ], [ %n.vec, %middle.block ]
  %sum.08.ph = phi i32 [ 0, %for.body.preheader ], [ %17, %middle.block ]
  br label %for.body, !dbg !63

for.cond.cleanup:                                 ; preds = %for.body, %middle.block, %for.cond.preheader
  %sum.0.lcssa = phi i32 [ 0, %for.cond.preheader ], [ %17, %middle.block ], [ %add14, %for.body ], !dbg !69
  store i32 %sum.0.lcssa, ptr addrspace(1) %total, align 4, !dbg !70, !tbaa !10
  br label %cleanup, !dbg !71

for.body:                                         ; preds = %for.body.preheader12, %for.body
  %i.09 = phi i32 [ %inc, %for.body ], [ %i.09.ph, %for.body.preheader12 ]
  %sum.08 = phi i32 [ %add14, %for.body ], [ %sum.08.ph, %for.body.preheader12 ]
  %idxprom12 = zext i32 %i.09 to i64, !dbg !65
  %arrayidx13 = getelementptr inbounds nuw i32, ptr addrspace(1) %partial, i64 %idxprom12, !dbg !65
  %18 = load i32, ptr addrspace(1) %arrayidx13, align 4, !dbg !65, !tbaa !10
  %add14 = add i32 %18, %sum.08, !dbg !66
  %inc = add nuw i32 %i.09, 1, !dbg !64
  %exitcond.not = icmp eq i32 %inc, %6, !dbg !62
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !63, !llvm.loop !72

cleanup:                                          ; preds = %if.end, %entry, %for.cond.cleanup
  ret void, !dbg !71
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.waitcnt(i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>) #4

attributes #0 = { nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "handoff.cl", directory: ".", checksumkind: CSK_MD5, checksum: "e7a4fb8ef51d7cff2c27562e4006c9c9")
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
!14 = distinct !DISubprogram(name: "handoff", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 1, i32 1}
!18 = !{!"none", !"none", !"none"}
!19 = !{!"uint*", !"uint*", !"atomic_uint*"}
!20 = !{!"uint*", !"uint*", !"_Atomic(unsigned int)*"}
!21 = !{!"", !"", !""}
!22 = !DILocation(line: 3, column: 44, scope: !23, inlinedAt: !24)
!23 = distinct !DISubprogram(name: "handoff", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!24 = distinct !DILocation(line: 2, column: 92, scope: !14)
!25 = !{!26, !26, i64 0}
!26 = !{!"short", !12, i64 0}
!27 = !DILocation(line: 4, column: 9, scope: !23, inlinedAt: !24)
!28 = !DILocation(line: 4, column: 25, scope: !23, inlinedAt: !24)
!29 = !DILocation(line: 3, column: 18, scope: !23, inlinedAt: !24)
!30 = !DILocation(line: 5, column: 28, scope: !23, inlinedAt: !24)
!31 = !DILocation(line: 5, column: 5, scope: !23, inlinedAt: !24)
!32 = !DILocation(line: 5, column: 20, scope: !23, inlinedAt: !24)
!33 = !DILocation(line: 6, column: 5, scope: !23, inlinedAt: !24)
!34 = !DILocation(line: 7, column: 9, scope: !23, inlinedAt: !24)
!35 = !DILocation(line: 7, column: 99, scope: !23, inlinedAt: !24)
!36 = !DILocation(line: 7, column: 90, scope: !23, inlinedAt: !24)
!37 = !DILocation(line: 9, column: 24, scope: !23, inlinedAt: !24)
!38 = !DILocation(line: 9, column: 5, scope: !23, inlinedAt: !24)
!39 = !DILocation(line: 9, column: 35, scope: !23, inlinedAt: !24)
!40 = !DILocation(line: 9, column: 46, scope: !23, inlinedAt: !24)
!41 = !DILocation(line: 9, column: 43, scope: !23, inlinedAt: !24)
!42 = distinct !{!42, !38, !43, !44}
!43 = !DILocation(line: 9, column: 55, scope: !23, inlinedAt: !24)
!44 = !{!"llvm.loop.isvectorized", i32 1}
!45 = !DILocation(line: 0, scope: !23, inlinedAt: !24)
!46 = !DILocation(line: 10, column: 12, scope: !23, inlinedAt: !24)
!47 = !DILocation(line: 11, column: 1, scope: !23, inlinedAt: !24)
!48 = distinct !{!48, !49, !44}
!49 = !{!"llvm.loop.unroll.runtime.disable"}
!50 = !DILocation(line: 11, column: 1, scope: !14)
!51 = !DILocation(line: 3, column: 44, scope: !23)
!52 = !DILocation(line: 4, column: 9, scope: !23)
!53 = !DILocation(line: 4, column: 25, scope: !23)
!54 = !DILocation(line: 3, column: 18, scope: !23)
!55 = !DILocation(line: 5, column: 28, scope: !23)
!56 = !DILocation(line: 5, column: 5, scope: !23)
!57 = !DILocation(line: 5, column: 20, scope: !23)
!58 = !DILocation(line: 6, column: 5, scope: !23)
!59 = !DILocation(line: 7, column: 9, scope: !23)
!60 = !DILocation(line: 7, column: 99, scope: !23)
!61 = !DILocation(line: 7, column: 90, scope: !23)
!62 = !DILocation(line: 9, column: 24, scope: !23)
!63 = !DILocation(line: 9, column: 5, scope: !23)
!64 = !DILocation(line: 9, column: 35, scope: !23)
!65 = !DILocation(line: 9, column: 46, scope: !23)
!66 = !DILocation(line: 9, column: 43, scope: !23)
!67 = distinct !{!67, !63, !68, !44}
!68 = !DILocation(line: 9, column: 55, scope: !23)
!69 = !DILocation(line: 0, scope: !23)
!70 = !DILocation(line: 10, column: 12, scope: !23)
!71 = !DILocation(line: 11, column: 1, scope: !23)
!72 = distinct !{!72, !49, !44}
