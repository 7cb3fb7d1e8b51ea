; A static's initializer moves into the loop in which the other work-items wait for it.

@guard = global i64 0
declare i32 @__cxa_guard_acquire(ptr)
declare i32 @rhizome.tryGuard(ptr)
declare i1 @rhizome.mustWait(ptr, ptr)
declare void @initialize()

define void @kernel() {
  %won = call i32 @__cxa_guard_acquire(ptr @guard)
  %hasWon = icmp ne i32 %won, 0
  br i1 %hasWon, label %start, label %end
start:
  call void @initialize()
  br label %end
end:
  ret void
}

; CHECK: br label %[[HEAD:[0-9]+]]
; CHECK: call i32 @rhizome.tryGuard(ptr @guard)
; CHECK: call void @initialize()
; CHECK-NEXT: br label %end.wait
; CHECK: [[WAIT:%[0-9]+]] = call i1 @rhizome.mustWait(ptr @guard
; CHECK-NEXT: br i1 [[WAIT]], label %[[HEAD]], label %end
