; A work-item's variable whose address is taken becomes a local of the kernel.

@number = thread_local global i32 0

define void @kernel() {
  ret void
}

define ptr @address() {
  ret ptr @number
}

; CHECK: %number = alloca i32
; CHECK: store ptr %number, ptr @numberAddress
; CHECK: define ptr @address()
; CHECK-NEXT: load ptr, ptr @numberAddress
