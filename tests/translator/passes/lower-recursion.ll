; The function starts a loop, which saves what outlives the call.

define double @power(double %base, i32 %count) {
  %isDone = icmp eq i32 %count, 0
  br i1 %isDone, label %done, label %deeper
done:
  ret double 1.0
deeper:
  %fewer = sub i32 %count, 1
  %rest = call double @power(double %base, i32 %fewer)
  %product = fmul double %rest, %base
  ret double %product
}

; CHECK: define internal {{.*}} @recursion(
; CHECK: switch i32
; CHECK-NOT: @power
; CHECK: store double
; CHECK: load double
; CHECK: fmul double
; CHECK: reason 0: the stack is full
