; The function starts a loop. Its call saves the count but not the base, which never changes, and is a plain jump if the
; count is odd.

define double @power(double %base, i32 %count) {
  %isDone = icmp eq i32 %count, 0
  br i1 %isDone, label %done, label %deeper
done:
  ret double 1.0
deeper:
  %fewer = sub i32 %count, 1
  %rest = call double @power(double %base, i32 %fewer)
  %isOdd = trunc i32 %count to i1
  br i1 %isOdd, label %same, label %scaled
same:
  ret double %rest
scaled:
  %factor = sitofp i32 %count to double
  %product = fmul double %rest, %base
  %all = fmul double %product, %factor
  ret double %all
}

; CHECK: define internal {{.*}} @recursion(i32 %0, double %base,
; CHECK-NOT: @power
; CHECK: br i1 %isTailCall
; CHECK-NOT: bitcast double
; CHECK: fmul double {{.*}}, %base
; CHECK: reason 0: the stack is full
