; One access of each kind, each on a line of its own.
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @floors(ptr addrspace(1) %global, ptr addrspace(4) %constant) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %array = alloca [64 x i32], addrspace(5)
  %in_global = getelementptr i32, ptr addrspace(1) %global, i32 %lane
  %in_constant = getelementptr i32, ptr addrspace(4) %constant, i32 %lane
  %in_private = getelementptr i32, ptr addrspace(5) %array, i32 %lane
  %in_group = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  %a = load i32, ptr addrspace(1) %in_global
  store i32 %a, ptr addrspace(3) %in_group
  %b = load i32, ptr addrspace(4) %in_constant
  %c = load volatile i32, ptr addrspace(5) %in_private
  %sum = add i32 %b, %c
  %d = atomicrmw add ptr addrspace(1) %in_global, i32 %sum monotonic
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
