; ModuleID = 'overrun.cl'
source_filename = "overrun.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @differences(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %0 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !21
  %1 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 40, !dbg !21
  %2 = load i64, ptr addrspace(4) %1, align 8, !dbg !21, !tbaa !24
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !21
  %4 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 12, !dbg !21
  %5 = load i16, ptr addrspace(4) %4, align 4, !dbg !21
  %6 = zext i16 %5 to i32, !dbg !21
  %7 = mul i32 %3, %6, !dbg !21
  %8 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !21
  %9 = add i32 %7, %8, !dbg !21
  %10 = zext i32 %9 to i64, !dbg !21
  %11 = add i64 %2, %10, !dbg !21
  %12 = getelementptr i32, ptr addrspace(1) %in, i64 %11, !dbg !26
  %13 = load <2 x i32>, ptr addrspace(1) %12, align 4, !dbg !27, !tbaa !10
  %14 = extractelement <2 x i32> %13, i64 0, !dbg !28
  %15 = extractelement <2 x i32> %13, i64 1, !dbg !28
  %sub.i = sub nsw i32 %15, %14, !dbg !28
  %arrayidx2.i = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %11, !dbg !29
  store i32 %sub.i, ptr addrspace(1) %arrayidx2.i, align 4, !dbg !30, !tbaa !10
  ret void, !dbg !31
}

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected void @__clang_ocl_kern_imp_differences(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in) local_unnamed_addr #1 !dbg !22 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !20 {
entry:
  %0 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !32
  %1 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 40, !dbg !32
  %2 = load i64, ptr addrspace(4) %1, align 8, !dbg !32, !tbaa !24
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !32
  %4 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 12, !dbg !32
  %5 = load i16, ptr addrspace(4) %4, align 4, !dbg !32
  %6 = zext i16 %5 to i32, !dbg !32
  %7 = mul i32 %3, %6, !dbg !32
  %8 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !32
  %9 = add i32 %7, %8, !dbg !32
  %10 = zext i32 %9 to i64, !dbg !32
  %11 = add i64 %2, %10, !dbg !32
  %12 = getelementptr i32, ptr addrspace(1) %in, i64 %11, !dbg !33
  %13 = load <2 x i32>, ptr addrspace(1) %12, align 4, !dbg !34, !tbaa !10
  %14 = extractelement <2 x i32> %13, i64 0, !dbg !35
  %15 = extractelement <2 x i32> %13, i64 1, !dbg !35
  %sub = sub nsw i32 %15, %14, !dbg !35
  %arrayidx2 = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %11, !dbg !36
  store i32 %sub, ptr addrspace(1) %arrayidx2, align 4, !dbg !37, !tbaa !10
  ret void, !dbg !38
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "overrun.cl", directory: ".", checksumkind: CSK_MD5, checksum: "5d6ec4b0f94744e5ca03b33e45527842")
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
!14 = distinct !DISubprogram(name: "differences", scope: !1, file: !1, line: 1, type: !15, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 1}
!18 = !{!"none", !"none"}
!19 = !{!"int*", !"int*"}
!20 = !{!"", !"const"}
!21 = !DILocation(line: 2, column: 16, scope: !22, inlinedAt: !23)
!22 = distinct !DISubprogram(name: "differences", scope: !1, file: !1, line: 1, type: !15, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!23 = distinct !DILocation(line: 1, column: 64, scope: !14)
!24 = !{!25, !25, i64 0}
!25 = !{!"long", !12, i64 0}
!26 = !DILocation(line: 3, column: 14, scope: !22, inlinedAt: !23)
!27 = !DILocation(line: 3, column: 26, scope: !22, inlinedAt: !23)
!28 = !DILocation(line: 3, column: 24, scope: !22, inlinedAt: !23)
!29 = !DILocation(line: 3, column: 5, scope: !22, inlinedAt: !23)
!30 = !DILocation(line: 3, column: 12, scope: !22, inlinedAt: !23)
!31 = !DILocation(line: 4, column: 1, scope: !14)
!32 = !DILocation(line: 2, column: 16, scope: !22)
!33 = !DILocation(line: 3, column: 14, scope: !22)
!34 = !DILocation(line: 3, column: 26, scope: !22)
!35 = !DILocation(line: 3, column: 24, scope: !22)
!36 = !DILocation(line: 3, column: 5, scope: !22)
!37 = !DILocation(line: 3, column: 12, scope: !22)
!38 = !DILocation(line: 4, column: 1, scope: !22)
