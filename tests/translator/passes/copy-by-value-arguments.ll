; The caller makes the copy.

define void @kernel(ptr %object) {
  call void @callee(ptr byval([3 x i64]) align 8 %object)
  ret void
}

define void @callee(ptr byval([3 x i64]) align 8 %own) {
  ret void
}

; CHECK: call void @llvm.memcpy{{.*}} %copy, {{.*}} %object, i64 24
; CHECK-NEXT: call void @callee(ptr align 8 %copy)
; CHECK-NOT: byval
