; A function that allocates is inlined where it works on a local, although LLVM would not do that.

declare ptr @_ZN7rhizome6device8allocateEm(i64, i8, i64, i8)

define void @kernel(ptr %member) {
  %local = alloca ptr
  call void @grow(ptr %local)
  call void @grow(ptr %member)
  ret void
}

define internal void @grow(ptr %owner) "function-inline-cost"="100000" {
  %block = call ptr @_ZN7rhizome6device8allocateEm(i64 4, i8 0, i64 0, i8 0)
  store ptr %block, ptr %owner
  ret void
}

; CHECK-LABEL: @kernel
; CHECK-NEXT: call ptr @_ZN7rhizome6device8allocateEm
; CHECK-NEXT: call void @grow(ptr %member)
