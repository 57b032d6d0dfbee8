; ModuleID = 'list.cl'
source_filename = "list.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.Walk = type { ptr addrspace(1), float }

@bias = hidden local_unnamed_addr addrspace(1) global float 0.000000e+00, align 4

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define protected amdgpu_kernel void @list(ptr addrspace(1) noundef writeonly align 4 captures(none) %sums, ptr addrspace(4) noundef readonly byref(%struct.Walk) align 8 captures(none) %0) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %coerce.sroa.0.0.copyload = load ptr addrspace(1), ptr addrspace(4) %0, align 8, !amdgpu.noclobber !16
  %coerce.sroa.2.0..sroa_idx = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 8
  %coerce.sroa.2.0.copyload = load float, ptr addrspace(4) %coerce.sroa.2.0..sroa_idx, align 8, !amdgpu.noclobber !16
  %1 = load float, ptr addrspace(1) @bias, align 4, !dbg !21, !tbaa !24
  %tobool.not.i1 = icmp eq ptr addrspace(1) %coerce.sroa.0.0.copyload, null, !dbg !26
  %.pre = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !27
  br i1 %tobool.not.i1, label %entry.__clang_ocl_kern_imp_list.exit_crit_edge, label %land.rhs.i.lr.ph, !dbg !28

entry.__clang_ocl_kern_imp_list.exit_crit_edge:   ; preds = %entry
  %.pre6 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !29
  %.pre8 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !29
  br label %__clang_ocl_kern_imp_list.exit, !dbg !28

land.rhs.i.lr.ph:                                 ; preds = %entry
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 40, !dbg !30
  %3 = load i64, ptr addrspace(4) %2, align 8, !tbaa !31
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 12
  %6 = load i16, ptr addrspace(4) %5, align 4
  %7 = zext i16 %6 to i32
  %8 = mul i32 %4, %7
  %9 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %10 = add i32 %8, %9
  %11 = zext i32 %10 to i64
  %12 = add i64 %3, %11
  br label %land.rhs.i, !dbg !28

land.rhs.i:                                       ; preds = %land.rhs.i.lr.ph, %for.body.i
  %i.0.i4 = phi i64 [ 0, %land.rhs.i.lr.ph ], [ %inc.i, %for.body.i ]
  %node.0.i3 = phi ptr addrspace(1) [ %coerce.sroa.0.0.copyload, %land.rhs.i.lr.ph ], [ %15, %for.body.i ]
  %sum.0.i2 = phi float [ %1, %land.rhs.i.lr.ph ], [ %14, %for.body.i ]
  %cmp.not.i = icmp ugt i64 %i.0.i4, %12, !dbg !33
  br i1 %cmp.not.i, label %__clang_ocl_kern_imp_list.exit, label %for.body.i, !dbg !34

for.body.i:                                       ; preds = %land.rhs.i
  %13 = load float, ptr addrspace(1) %node.0.i3, align 8, !dbg !35, !tbaa !36
  %14 = tail call float @llvm.fmuladd.f32(float %coerce.sroa.2.0.copyload, float %13, float %sum.0.i2), !dbg !40
  %inc.i = add i64 %i.0.i4, 1, !dbg !41
  %next.i = getelementptr inbounds nuw i8, ptr addrspace(1) %node.0.i3, i64 8, !dbg !42
  %15 = load ptr addrspace(1), ptr addrspace(1) %next.i, align 8, !dbg !42, !tbaa !43
  %tobool.not.i = icmp eq ptr addrspace(1) %15, null, !dbg !26
  br i1 %tobool.not.i, label %__clang_ocl_kern_imp_list.exit, label %land.rhs.i, !dbg !28, !llvm.loop !44

__clang_ocl_kern_imp_list.exit:                   ; preds = %land.rhs.i, %for.body.i, %entry.__clang_ocl_kern_imp_list.exit_crit_edge
  %.pre-phi9 = phi i32 [ %.pre8, %entry.__clang_ocl_kern_imp_list.exit_crit_edge ], [ %9, %for.body.i ], [ %9, %land.rhs.i ], !dbg !29
  %.pre-phi7 = phi i32 [ %.pre6, %entry.__clang_ocl_kern_imp_list.exit_crit_edge ], [ %4, %for.body.i ], [ %4, %land.rhs.i ], !dbg !29
  %sum.0.i.lcssa = phi float [ %1, %entry.__clang_ocl_kern_imp_list.exit_crit_edge ], [ %sum.0.i2, %land.rhs.i ], [ %14, %for.body.i ], !dbg !27
  %16 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 40, !dbg !29
  %17 = load i64, ptr addrspace(4) %16, align 8, !dbg !29, !tbaa !31
  %18 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 12, !dbg !29
  %19 = load i16, ptr addrspace(4) %18, align 4, !dbg !29
  %20 = zext i16 %19 to i32, !dbg !29
  %21 = mul i32 %.pre-phi7, %20, !dbg !29
  %22 = add i32 %21, %.pre-phi9, !dbg !29
  %23 = zext i32 %22 to i64, !dbg !29
  %24 = getelementptr float, ptr addrspace(1) %sums, i64 %17, !dbg !45
  %arrayidx.i = getelementptr float, ptr addrspace(1) %24, i64 %23, !dbg !45
  store float %sum.0.i.lcssa, ptr addrspace(1) %arrayidx.i, align 4, !dbg !46, !tbaa !24
  ret void, !dbg !47
}

; Function Attrs: alwaysinline nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define protected void @__clang_ocl_kern_imp_list(ptr addrspace(1) noundef writeonly align 4 captures(none) %sums, ptr addrspace(1) readonly captures(address_is_null) %walk.coerce0, float %walk.coerce1) local_unnamed_addr #1 !dbg !22 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %0 = load float, ptr addrspace(1) @bias, align 4, !dbg !48, !tbaa !24
  %tobool.not7 = icmp eq ptr addrspace(1) %walk.coerce0, null, !dbg !49
  %.pre = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !50
  br i1 %tobool.not7, label %entry.for.cond.cleanup_crit_edge, label %land.rhs.lr.ph, !dbg !51

entry.for.cond.cleanup_crit_edge:                 ; preds = %entry
  %.pre12 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !52
  %.pre14 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !52
  br label %for.cond.cleanup, !dbg !51

land.rhs.lr.ph:                                   ; preds = %entry
  %1 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 40, !dbg !53
  %2 = load i64, ptr addrspace(4) %1, align 8, !tbaa !31
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %4 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 12
  %5 = load i16, ptr addrspace(4) %4, align 4
  %6 = zext i16 %5 to i32
  %7 = mul i32 %3, %6
  %8 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = zext i32 %9 to i64
  %11 = add i64 %2, %10
  br label %land.rhs, !dbg !51

land.rhs:                                         ; preds = %land.rhs.lr.ph, %for.body
  %i.010 = phi i64 [ 0, %land.rhs.lr.ph ], [ %inc, %for.body ]
  %node.09 = phi ptr addrspace(1) [ %walk.coerce0, %land.rhs.lr.ph ], [ %23, %for.body ]
  %sum.08 = phi float [ %0, %land.rhs.lr.ph ], [ %22, %for.body ]
  %cmp.not = icmp ugt i64 %i.010, %11, !dbg !54
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body, !dbg !55

for.cond.cleanup:                                 ; preds = %land.rhs, %for.body, %entry.for.cond.cleanup_crit_edge
  %.pre-phi15 = phi i32 [ %.pre14, %entry.for.cond.cleanup_crit_edge ], [ %8, %for.body ], [ %8, %land.rhs ], !dbg !52
  %.pre-phi13 = phi i32 [ %.pre12, %entry.for.cond.cleanup_crit_edge ], [ %3, %for.body ], [ %3, %land.rhs ], !dbg !52
  %sum.0.lcssa = phi float [ %0, %entry.for.cond.cleanup_crit_edge ], [ %sum.08, %land.rhs ], [ %22, %for.body ], !dbg !50
  %12 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 40, !dbg !52
  %13 = load i64, ptr addrspace(4) %12, align 8, !dbg !52, !tbaa !31
  %14 = getelementptr inbounds nuw i8, ptr addrspace(4) %.pre, i64 12, !dbg !52
  %15 = load i16, ptr addrspace(4) %14, align 4, !dbg !52
  %16 = zext i16 %15 to i32, !dbg !52
  %17 = mul i32 %.pre-phi13, %16, !dbg !52
  %18 = add i32 %17, %.pre-phi15, !dbg !52
  %19 = zext i32 %18 to i64, !dbg !52
  %20 = getelementptr float, ptr addrspace(1) %sums, i64 %13, !dbg !56
  %arrayidx = getelementptr float, ptr addrspace(1) %20, i64 %19, !dbg !56
  store float %sum.0.lcssa, ptr addrspace(1) %arrayidx, align 4, !dbg !57, !tbaa !24
  ret void, !dbg !58

for.body:                                         ; preds = %land.rhs
  %21 = load float, ptr addrspace(1) %node.09, align 8, !dbg !59, !tbaa !36
  %22 = tail call float @llvm.fmuladd.f32(float %walk.coerce1, float %21, float %sum.08), !dbg !60
  %inc = add i64 %i.010, 1, !dbg !61
  %next = getelementptr inbounds nuw i8, ptr addrspace(1) %node.09, i64 8, !dbg !62
  %23 = load ptr addrspace(1), ptr addrspace(1) %next, align 8, !dbg !62, !tbaa !43
  %tobool.not = icmp eq ptr addrspace(1) %23, null, !dbg !49
  br i1 %tobool.not, label %for.cond.cleanup, label %land.rhs, !dbg !51, !llvm.loop !63
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

attributes #0 = { nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "list.cl", directory: ".", checksumkind: CSK_MD5, checksum: "37c08e7ba4e34deb98403067e3b3db9f")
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
!14 = distinct !DISubprogram(name: "list", scope: !1, file: !1, line: 14, type: !15, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 0}
!18 = !{!"none", !"none"}
!19 = !{!"float*", !"Walk"}
!20 = !{!"", !""}
!21 = !DILocation(line: 15, column: 17, scope: !22, inlinedAt: !23)
!22 = distinct !DISubprogram(name: "list", scope: !1, file: !1, line: 14, type: !15, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!23 = distinct !DILocation(line: 14, column: 49, scope: !14)
!24 = !{!25, !25, i64 0}
!25 = !{!"float", !12, i64 0}
!26 = !DILocation(line: 17, column: 24, scope: !22, inlinedAt: !23)
!27 = !DILocation(line: 0, scope: !22, inlinedAt: !23)
!28 = !DILocation(line: 17, column: 29, scope: !22, inlinedAt: !23)
!29 = !DILocation(line: 18, column: 10, scope: !22, inlinedAt: !23)
!30 = !DILocation(line: 17, column: 37, scope: !22, inlinedAt: !23)
!31 = !{!32, !32, i64 0}
!32 = !{!"long", !12, i64 0}
!33 = !DILocation(line: 17, column: 34, scope: !22, inlinedAt: !23)
!34 = !DILocation(line: 17, column: 5, scope: !22, inlinedAt: !23)
!35 = !DILocation(line: 17, column: 105, scope: !22, inlinedAt: !23)
!36 = !{!37, !25, i64 0}
!37 = !{!"Node", !25, i64 0, !38, i64 8}
!38 = !{!"p1 _ZTS4Node", !39, i64 0}
!39 = !{!"any pointer", !12, i64 0}
!40 = !DILocation(line: 17, column: 83, scope: !22, inlinedAt: !23)
!41 = !DILocation(line: 17, column: 56, scope: !22, inlinedAt: !23)
!42 = !DILocation(line: 17, column: 73, scope: !22, inlinedAt: !23)
!43 = !{!37, !38, i64 8}
!44 = distinct !{!44, !34, !35}
!45 = !DILocation(line: 18, column: 5, scope: !22, inlinedAt: !23)
!46 = !DILocation(line: 18, column: 28, scope: !22, inlinedAt: !23)
!47 = !DILocation(line: 19, column: 1, scope: !14)
!48 = !DILocation(line: 15, column: 17, scope: !22)
!49 = !DILocation(line: 17, column: 24, scope: !22)
!50 = !DILocation(line: 0, scope: !22)
!51 = !DILocation(line: 17, column: 29, scope: !22)
!52 = !DILocation(line: 18, column: 10, scope: !22)
!53 = !DILocation(line: 17, column: 37, scope: !22)
!54 = !DILocation(line: 17, column: 34, scope: !22)
!55 = !DILocation(line: 17, column: 5, scope: !22)
!56 = !DILocation(line: 18, column: 5, scope: !22)
!57 = !DILocation(line: 18, column: 28, scope: !22)
!58 = !DILocation(line: 19, column: 1, scope: !22)
!59 = !DILocation(line: 17, column: 105, scope: !22)
!60 = !DILocation(line: 17, column: 83, scope: !22)
!61 = !DILocation(line: 17, column: 56, scope: !22)
!62 = !DILocation(line: 17, column: 73, scope: !22)
!63 = distinct !{!63, !55, !59}
