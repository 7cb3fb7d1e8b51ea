; The first call's result is only added up, so it takes the total so far. The second's is used twice, and starts from 0.

define internal i32 @sum(i32 %n) {
  %isDone = icmp slt i32 %n, 1
  br i1 %isDone, label %done, label %deeper
deeper:
  %less = sub i32 %n, 1
  %once = call i32 @sum(i32 %less)
  %partial = add nsw i32 %once, %n
  %half = ashr i32 %n, 1
  %twice = call i32 @sum(i32 %half)
  %more = add nsw i32 %partial, %twice
  %all = add nsw i32 %more, %twice
  ret i32 %all
done:
  ret i32 0
}

define i32 @kernel(i32 %n) {
  %result = call i32 @sum(i32 %n)
  ret i32 %result
}

; CHECK: call i32 @sum(i32 %n, i32 0)
; CHECK: [[TOTAL:%.+]] = add i32 %total{{.*}}, %n
; CHECK-NEXT: call i32 @sum(i32 %less, i32 [[TOTAL]])
; CHECK: call i32 @sum(i32 %half, i32 0)
