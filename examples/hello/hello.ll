; ModuleID = 'hello.cl'
source_filename = "hello.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: norecurse nounwind
define protected amdgpu_kernel void @hello() local_unnamed_addr #0 !dbg !15 !kernel_arg_addr_space !17 !kernel_arg_access_qual !17 !kernel_arg_type !17 !kernel_arg_base_type !17 !kernel_arg_type_qual !17 {
entry:
  %0 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0), !dbg !18
  %1 = tail call noundef i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %0), !dbg !18
  %cmp.i = icmp eq i32 %1, 0, !dbg !21
  br i1 %cmp.i, label %if.then.i, label %__clang_ocl_kern_imp_hello.exit, !dbg !21

if.then.i:                                        ; preds = %entry
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !22
  %3 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !22
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !22
  %5 = load <2 x i32>, ptr addrspace(4) %3, align 4, !dbg !22, !tbaa !10
  %6 = insertelement <2 x i32> poison, i32 %4, i64 0, !dbg !22
  %7 = insertelement <2 x i32> %6, i32 %2, i64 1, !dbg !22
  %8 = icmp ult <2 x i32> %7, %5, !dbg !22
  %9 = select <2 x i1> %8, <2 x i64> <i64 12, i64 14>, <2 x i64> <i64 18, i64 20>, !dbg !22
  %10 = extractelement <2 x i64> %9, i64 1, !dbg !22
  %11 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %10, !dbg !22
  %12 = load i16, ptr addrspace(4) %11, align 2, !dbg !22, !tbaa !23
  %13 = extractelement <2 x i64> %9, i64 0, !dbg !22
  %14 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %13, !dbg !22
  %15 = load i16, ptr addrspace(4) %14, align 2, !dbg !22, !tbaa !23
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.z(), !dbg !25
  %17 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 8, !dbg !25
  %18 = load i32, ptr addrspace(4) %17, align 4, !dbg !25, !tbaa !10
  %19 = icmp ult i32 %16, %18, !dbg !25
  %20 = select i1 %19, i64 16, i64 22, !dbg !25
  %21 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %20, !dbg !25
  %.in.i.i.i = load i16, ptr addrspace(4) %21, align 2, !dbg !25, !tbaa !23
  %printf_alloc_fn.i = tail call ptr addrspace(1) @__printf_alloc(i32 16)
  %.not.i = icmp eq ptr addrspace(1) %printf_alloc_fn.i, null, !dbg !26
  br i1 %.not.i, label %__clang_ocl_kern_imp_hello.exit, label %22, !dbg !26

22:                                               ; preds = %if.then.i
  %PrintBuffNextPtr5.i = getelementptr i8, ptr addrspace(1) %printf_alloc_fn.i, i64 12
  %PrintBuffNextPtr.i = getelementptr i8, ptr addrspace(1) %printf_alloc_fn.i, i64 8
  %PrintBuffGep.i = getelementptr i8, ptr addrspace(1) %printf_alloc_fn.i, i64 4
  %23 = zext i16 %15 to i32, !dbg !22
  %24 = zext i16 %12 to i32, !dbg !22
  %25 = mul nuw i32 %23, %24, !dbg !25
  %26 = and i32 %25, 16777215, !dbg !25
  %27 = zext i16 %.in.i.i.i to i32, !dbg !25
  %28 = mul i32 %26, %27, !dbg !25
  %29 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.z(), !dbg !22
  %30 = mul nuw nsw i32 %29, %24, !dbg !22
  %31 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y(), !dbg !22
  %32 = add nuw nsw i32 %30, %31, !dbg !22
  %33 = mul i32 %32, %23, !dbg !22
  %34 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !22
  %35 = add i32 %33, %34, !dbg !22
  %36 = and i32 %35, -64, !dbg !25
  %37 = sub i32 %28, %36, !dbg !25
  %38 = tail call noundef range(i32 0, 65) i32 @llvm.umin.i32(i32 %37, i32 64), !dbg !25
  %39 = lshr i32 %35, 6, !dbg !22
  store i32 1, ptr addrspace(1) %printf_alloc_fn.i, align 4
  store i32 %39, ptr addrspace(1) %PrintBuffGep.i, align 4
  store i32 %4, ptr addrspace(1) %PrintBuffNextPtr.i, align 4
  store i32 %38, ptr addrspace(1) %PrintBuffNextPtr5.i, align 4
  br label %__clang_ocl_kern_imp_hello.exit, !dbg !26

__clang_ocl_kern_imp_hello.exit:                  ; preds = %entry, %if.then.i, %22
  ret void, !dbg !27
}

; Function Attrs: alwaysinline norecurse nounwind
define protected void @__clang_ocl_kern_imp_hello() local_unnamed_addr #1 !dbg !19 !kernel_arg_addr_space !17 !kernel_arg_access_qual !17 !kernel_arg_type !17 !kernel_arg_base_type !17 !kernel_arg_type_qual !17 {
entry:
  %0 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0), !dbg !28
  %1 = tail call noundef i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %0), !dbg !28
  %cmp = icmp eq i32 %1, 0, !dbg !29
  br i1 %cmp, label %if.then, label %if.end, !dbg !29

if.then:                                          ; preds = %entry
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !30
  %3 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !30
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !30
  %5 = load <2 x i32>, ptr addrspace(4) %3, align 4, !dbg !30, !tbaa !10
  %6 = insertelement <2 x i32> poison, i32 %4, i64 0, !dbg !30
  %7 = insertelement <2 x i32> %6, i32 %2, i64 1, !dbg !30
  %8 = icmp ult <2 x i32> %7, %5, !dbg !30
  %9 = select <2 x i1> %8, <2 x i64> <i64 12, i64 14>, <2 x i64> <i64 18, i64 20>, !dbg !30
  %10 = extractelement <2 x i64> %9, i64 1, !dbg !30
  %11 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %10, !dbg !30
  %12 = load i16, ptr addrspace(4) %11, align 2, !dbg !30, !tbaa !23
  %13 = extractelement <2 x i64> %9, i64 0, !dbg !30
  %14 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %13, !dbg !30
  %15 = load i16, ptr addrspace(4) %14, align 2, !dbg !30, !tbaa !23
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.z(), !dbg !31
  %17 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 8, !dbg !31
  %18 = load i32, ptr addrspace(4) %17, align 4, !dbg !31, !tbaa !10
  %19 = icmp ult i32 %16, %18, !dbg !31
  %20 = select i1 %19, i64 16, i64 22, !dbg !31
  %21 = getelementptr inbounds nuw i8, ptr addrspace(4) %3, i64 %20, !dbg !31
  %.in.i.i.i = load i16, ptr addrspace(4) %21, align 2, !dbg !31, !tbaa !23
  %printf_alloc_fn = tail call ptr addrspace(1) @__printf_alloc(i32 16)
  %.not = icmp eq ptr addrspace(1) %printf_alloc_fn, null, !dbg !32
  br i1 %.not, label %if.end, label %22, !dbg !32

22:                                               ; preds = %if.then
  %PrintBuffNextPtr5 = getelementptr i8, ptr addrspace(1) %printf_alloc_fn, i64 12
  %PrintBuffNextPtr = getelementptr i8, ptr addrspace(1) %printf_alloc_fn, i64 8
  %PrintBuffGep = getelementptr i8, ptr addrspace(1) %printf_alloc_fn, i64 4
  %23 = zext i16 %15 to i32, !dbg !30
  %24 = zext i16 %12 to i32, !dbg !30
  %25 = mul nuw i32 %23, %24, !dbg !31
  %26 = and i32 %25, 16777215, !dbg !31
  %27 = zext i16 %.in.i.i.i to i32, !dbg !31
  %28 = mul i32 %26, %27, !dbg !31
  %29 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.z(), !dbg !30
  %30 = mul nuw nsw i32 %29, %24, !dbg !30
  %31 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y(), !dbg !30
  %32 = add nuw nsw i32 %30, %31, !dbg !30
  %33 = mul i32 %32, %23, !dbg !30
  %34 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !30
  %35 = add i32 %33, %34, !dbg !30
  %36 = and i32 %35, -64, !dbg !31
  %37 = sub i32 %28, %36, !dbg !31
  %38 = tail call noundef range(i32 0, 65) i32 @llvm.umin.i32(i32 %37, i32 64), !dbg !31
  %39 = lshr i32 %35, 6, !dbg !30
  store i32 1, ptr addrspace(1) %printf_alloc_fn, align 4
  store i32 %39, ptr addrspace(1) %PrintBuffGep, align 4
  store i32 %4, ptr addrspace(1) %PrintBuffNextPtr, align 4
  store i32 %38, ptr addrspace(1) %PrintBuffNextPtr5, align 4
  br label %if.end, !dbg !32

if.end:                                           ; preds = %22, %if.then, %entry
  ret void, !dbg !33
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.z() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.z() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #4

; Function Attrs: nounwind
declare ptr addrspace(1) @__printf_alloc(i32) local_unnamed_addr #5

attributes #0 = { norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nounwind "uniform-work-group-size"="false" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.ident = !{!8, !9}
!llvm.errno.tbaa = !{!10}
!llvm.printf.fmts = !{!14}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "hello.cl", directory: ".", checksumkind: CSK_MD5, checksum: "0142f416ef51264798e434e8eb25af5a")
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
!14 = !{!"1:3:4:4:4:hello from wave %u of workgroup %u, which has %u lanes\\n"}
!15 = distinct !DISubprogram(name: "hello", scope: !1, file: !1, line: 1, type: !16, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!16 = !DISubroutineType(types: !17)
!17 = !{}
!18 = !DILocation(line: 2, column: 9, scope: !19, inlinedAt: !20)
!19 = distinct !DISubprogram(name: "hello", scope: !1, file: !1, line: 1, type: !16, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = distinct !DILocation(line: 1, column: 25, scope: !15)
!21 = !DILocation(line: 2, column: 34, scope: !19, inlinedAt: !20)
!22 = !DILocation(line: 3, column: 76, scope: !19, inlinedAt: !20)
!23 = !{!24, !24, i64 0}
!24 = !{!"short", !12, i64 0}
!25 = !DILocation(line: 4, column: 16, scope: !19, inlinedAt: !20)
!26 = !DILocation(line: 3, column: 9, scope: !19, inlinedAt: !20)
!27 = !DILocation(line: 6, column: 1, scope: !15)
!28 = !DILocation(line: 2, column: 9, scope: !19)
!29 = !DILocation(line: 2, column: 34, scope: !19)
!30 = !DILocation(line: 3, column: 76, scope: !19)
!31 = !DILocation(line: 4, column: 16, scope: !19)
!32 = !DILocation(line: 3, column: 9, scope: !19)
!33 = !DILocation(line: 6, column: 1, scope: !19)
