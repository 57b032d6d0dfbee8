; ModuleID = '<stdin>'
source_filename = "spinlock.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @count(ptr addrspace(1) noundef align 4 captures(none) %counter, ptr addrspace(1) noundef align 4 captures(none) %lock) local_unnamed_addr #0 !dbg !14 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  br label %while.cond.i, !dbg !22

while.cond.i:                                     ; preds = %while.cond.i, %entry
  %0 = atomicrmw xchg ptr addrspace(1) %lock, i32 1 syncscope("agent-one-as") acquire, align 4, !dbg !25
  %cmp.not.i = icmp eq i32 %0, 0, !dbg !26
  br i1 %cmp.not.i, label %__clang_ocl_kern_imp_count.exit, label %while.cond.i, !dbg !22

__clang_ocl_kern_imp_count.exit:                  ; preds = %while.cond.i
  %1 = load i32, ptr addrspace(1) %counter, align 4, !dbg !27, !tbaa !10
  %add.i = add i32 %1, 1, !dbg !27
  store i32 %add.i, ptr addrspace(1) %counter, align 4, !dbg !27, !tbaa !10
  store atomic i32 0, ptr addrspace(1) %lock syncscope("agent-one-as") release, align 4, !dbg !28
  ret void, !dbg !29
}

; Function Attrs: alwaysinline nofree norecurse nounwind memory(argmem: readwrite)
define protected void @__clang_ocl_kern_imp_count(ptr addrspace(1) noundef align 4 captures(none) %counter, ptr addrspace(1) noundef align 4 captures(none) %lock) local_unnamed_addr #1 !dbg !23 !kernel_arg_addr_space !17 !kernel_arg_access_qual !18 !kernel_arg_type !19 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 {
entry:
  br label %while.cond, !dbg !30

while.cond:                                       ; preds = %while.cond, %entry
  %0 = atomicrmw xchg ptr addrspace(1) %lock, i32 1 syncscope("agent-one-as") acquire, align 4, !dbg !31
  %cmp.not = icmp eq i32 %0, 0, !dbg !32
  br i1 %cmp.not, label %while.end, label %while.cond, !dbg !30

while.end:                                        ; preds = %while.cond
  %1 = load i32, ptr addrspace(1) %counter, align 4, !dbg !33, !tbaa !10
  %add = add i32 %1, 1, !dbg !33
  store i32 %add, ptr addrspace(1) %counter, align 4, !dbg !33, !tbaa !10
  store atomic i32 0, ptr addrspace(1) %lock syncscope("agent-one-as") release, align 4, !dbg !34
  ret void, !dbg !35
}

attributes #0 = { nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "spinlock.cl", directory: ".", checksumkind: CSK_MD5, checksum: "011ac9744df9b9f6f1d88af18ff518fd")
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
!14 = distinct !DISubprogram(name: "count", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{}
!17 = !{i32 1, i32 1}
!18 = !{!"none", !"none"}
!19 = !{!"uint*", !"atomic_uint*"}
!20 = !{!"uint*", !"_Atomic(unsigned int)*"}
!21 = !{!"", !""}
!22 = !DILocation(line: 3, column: 5, scope: !23, inlinedAt: !24)
!23 = distinct !DISubprogram(name: "count", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!24 = distinct !DILocation(line: 2, column: 67, scope: !14)
!25 = !DILocation(line: 3, column: 12, scope: !23, inlinedAt: !24)
!26 = !DILocation(line: 3, column: 89, scope: !23, inlinedAt: !24)
!27 = !DILocation(line: 4, column: 14, scope: !23, inlinedAt: !24)
!28 = !DILocation(line: 5, column: 5, scope: !23, inlinedAt: !24)
!29 = !DILocation(line: 6, column: 1, scope: !14)
!30 = !DILocation(line: 3, column: 5, scope: !23)
!31 = !DILocation(line: 3, column: 12, scope: !23)
!32 = !DILocation(line: 3, column: 89, scope: !23)
!33 = !DILocation(line: 4, column: 14, scope: !23)
!34 = !DILocation(line: 5, column: 5, scope: !23)
!35 = !DILocation(line: 6, column: 1, scope: !23)
