; Only a function that reaches a barrier is marked.

declare void @cl.barrier()

define void @wait() noinline {
  call void @cl.barrier()
  ret void
}

define void @plain() {
  ret void
}

; CHECK: Function Attrs: alwaysinline convergent
; CHECK-NEXT: define void @wait()
; CHECK: define void @plain() {
