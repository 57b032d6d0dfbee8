; ModuleID = 'histogram.hip'
source_filename = "histogram.hip"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@_ZZ9histogramPjPKjE6counts = internal addrspace(3) global [10 x i32] undef, align 16
@__hip_cuid_43495e2f4d240d1a = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_43495e2f4d240d1a to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @_Z9histogramPjPKj(ptr addrspace(1) noundef captures(none) %bins.coerce, ptr addrspace(1) noundef readonly captures(none) %values.coerce) local_unnamed_addr #0 !dbg !15 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !18
  %1 = zext nneg i32 %0 to i64, !dbg !18
  %cmp = icmp samesign ult i32 %0, 10, !dbg !22
  br i1 %cmp, label %if.then, label %if.end, !dbg !22

if.then:                                          ; preds = %entry
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(3) @_ZZ9histogramPjPKjE6counts, i32 %0
  store i32 0, ptr addrspace(3) %arrayidx, align 4, !dbg !23, !tbaa !10
  br label %if.end, !dbg !24

if.end:                                           ; preds = %if.then, %entry
  fence syncscope("workgroup") release, !dbg !25
  tail call void @llvm.amdgcn.s.barrier(), !dbg !28
  fence syncscope("workgroup") acquire, !dbg !29
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !30
  %3 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !33
  %4 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 12, !dbg !33
  %5 = load i16, ptr addrspace(4) %4, align 4, !dbg !33, !tbaa !36
  %conv.i38 = zext i16 %5 to i32, !dbg !33
  %mul = mul i32 %2, %conv.i38, !dbg !40
  %add = add i32 %mul, %0, !dbg !41
  %idxprom7 = zext i32 %add to i64, !dbg !42
  %arrayidx8 = getelementptr inbounds nuw i32, ptr addrspace(1) %values.coerce, i64 %idxprom7, !dbg !42
  %6 = load i32, ptr addrspace(1) %arrayidx8, align 4, !dbg !42, !tbaa !10
  %mul9 = mul i32 %6, %6, !dbg !43
  %rem = urem i32 %mul9, 10, !dbg !44
  %arrayidx11 = getelementptr inbounds nuw i32, ptr addrspace(3) @_ZZ9histogramPjPKjE6counts, i32 %rem, !dbg !45
  %7 = atomicrmw add ptr addrspace(3) %arrayidx11, i32 1 syncscope("agent") monotonic, align 4, !dbg !46, !noalias.addrspace !50, !amdgpu.no.fine.grained.memory !17, !amdgpu.no.remote.memory !17
  fence syncscope("workgroup") release, !dbg !51
  tail call void @llvm.amdgcn.s.barrier(), !dbg !53
  fence syncscope("workgroup") acquire, !dbg !54
  br i1 %cmp, label %if.then15, label %if.end23, !dbg !55

if.then15:                                        ; preds = %if.end
  %arrayidx21 = getelementptr inbounds nuw i32, ptr addrspace(3) @_ZZ9histogramPjPKjE6counts, i32 %0
  %arrayidx18 = getelementptr inbounds nuw i32, ptr addrspace(1) %bins.coerce, i64 %1
  %8 = load i32, ptr addrspace(3) %arrayidx21, align 4, !dbg !56, !tbaa !10
  %9 = atomicrmw add ptr addrspace(1) %arrayidx18, i32 %8 syncscope("agent") monotonic, align 4, !dbg !57, !noalias.addrspace !50, !amdgpu.no.fine.grained.memory !17, !amdgpu.no.remote.memory !17
  br label %if.end23, !dbg !59

if.end23:                                         ; preds = %if.then15, %if.end
  ret void, !dbg !60
}

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}
!opencl.ocl.version = !{!14}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "histogram.hip", directory: ".", checksumkind: CSK_MD5, checksum: "4ae46e7d97822dfac5e5c7f328c5bc9a")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 1, !"amdgpu_printf_kind", !"buffered"}
!4 = !{i32 7, !"Dwarf Version", i32 5}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 8, !"PIC Level", i32 2}
!8 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!9 = !{!"clang version 19.1.7 (https://github.com/conda-forge/clangdev-feedstock 966d7cbbe6cf2286c2ec30c49d8e957ba220cf18)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C++ TBAA"}
!14 = !{i32 2, i32 0}
!15 = distinct !DISubprogram(name: "histogram", scope: !1, file: !1, line: 6, type: !16, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!16 = !DISubroutineType(types: !17)
!17 = !{}
!18 = !DILocation(line: 46, column: 30, scope: !19, inlinedAt: !21)
!19 = distinct !DISubprogram(name: "__x", scope: !20, file: !20, line: 46, type: !16, scopeLine: 46, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DIFile(filename: "built-in/include/hip/hip_runtime.h", directory: "", checksumkind: CSK_MD5, checksum: "f6bb1b74e33a4379075ef5ea066f41c2")
!21 = distinct !DILocation(line: 8, column: 9, scope: !15)
!22 = !DILocation(line: 8, column: 21, scope: !15)
!23 = !DILocation(line: 8, column: 49, scope: !15)
!24 = !DILocation(line: 8, column: 29, scope: !15)
!25 = !DILocation(line: 69, column: 5, scope: !26, inlinedAt: !27)
!26 = distinct !DISubprogram(name: "__syncthreads", scope: !20, file: !20, line: 68, type: !16, scopeLine: 68, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!27 = distinct !DILocation(line: 9, column: 5, scope: !15)
!28 = !DILocation(line: 70, column: 5, scope: !26, inlinedAt: !27)
!29 = !DILocation(line: 71, column: 5, scope: !26, inlinedAt: !27)
!30 = !DILocation(line: 47, column: 29, scope: !31, inlinedAt: !32)
!31 = distinct !DISubprogram(name: "__x", scope: !20, file: !20, line: 47, type: !16, scopeLine: 47, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!32 = distinct !DILocation(line: 10, column: 29, scope: !15)
!33 = !DILocation(line: 48, column: 29, scope: !34, inlinedAt: !35)
!34 = distinct !DISubprogram(name: "__x", scope: !20, file: !20, line: 48, type: !16, scopeLine: 48, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!35 = distinct !DILocation(line: 10, column: 42, scope: !15)
!36 = !{!37, !37, i64 0}
!37 = !{!"short", !38, i64 0}
!38 = !{!"omnipotent char", !39, i64 0}
!39 = !{!"Simple C/C++ TBAA"}
!40 = !DILocation(line: 10, column: 40, scope: !15)
!41 = !DILocation(line: 10, column: 53, scope: !15)
!42 = !DILocation(line: 10, column: 22, scope: !15)
!43 = !DILocation(line: 11, column: 29, scope: !15)
!44 = !DILocation(line: 11, column: 37, scope: !15)
!45 = !DILocation(line: 11, column: 16, scope: !15)
!46 = !DILocation(line: 32, column: 1, scope: !47, inlinedAt: !49)
!47 = distinct !DISubprogram(name: "atomicAdd", scope: !48, file: !48, line: 32, type: !16, scopeLine: 32, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!48 = !DIFile(filename: "built-in/include/hip/hip_atomics.h", directory: "", checksumkind: CSK_MD5, checksum: "85d68995b1cd7acaa4c8adf924549904")
!49 = distinct !DILocation(line: 11, column: 5, scope: !15)
!50 = !{i32 5, i32 6}
!51 = !DILocation(line: 69, column: 5, scope: !26, inlinedAt: !52)
!52 = distinct !DILocation(line: 12, column: 5, scope: !15)
!53 = !DILocation(line: 70, column: 5, scope: !26, inlinedAt: !52)
!54 = !DILocation(line: 71, column: 5, scope: !26, inlinedAt: !52)
!55 = !DILocation(line: 13, column: 21, scope: !15)
!56 = !DILocation(line: 13, column: 59, scope: !15)
!57 = !DILocation(line: 32, column: 1, scope: !47, inlinedAt: !58)
!58 = distinct !DILocation(line: 13, column: 29, scope: !15)
!59 = !DILocation(line: 13, column: 29, scope: !15)
!60 = !DILocation(line: 14, column: 1, scope: !15)
