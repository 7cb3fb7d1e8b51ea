; Only the function with a barrier is inlined.

declare void @cl.barrier()

define void @kernel() {
  call void @wait()
  call void @plain()
  ret void
}

define void @wait() {
  call void @cl.barrier()
  ret void
}

define void @plain() {
  ret void
}

; CHECK: define void @kernel()
; CHECK-NEXT: call void @cl.barrier()
; CHECK-NEXT: call void @plain()
