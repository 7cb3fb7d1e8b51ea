; A check of a divisor goes, and an `assert` stays.
; BEFORE: lower-checks

@claim = constant [6 x i8] c"x > 0\00"
declare void @__ubsan_handle_divrem_overflow_abort()
declare void @__assert_fail(ptr)

define void @divide() {
  call void @__ubsan_handle_divrem_overflow_abort()
  unreachable
}

define void @asserts() {
  call void @__assert_fail(ptr @claim)
  unreachable
}

; CHECK: define void @divide()
; CHECK-NEXT: unreachable
; CHECK: define void @asserts()
; CHECK-NEXT: call void @rhizome.fault
