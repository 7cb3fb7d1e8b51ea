; Equal values merge, and no intrinsic is made of the comparison.

define i32 @kernel(i32 %a, i32 %b, ptr %out) {
  %isLess = icmp slt i32 %a, %b
  %again = icmp slt i32 %a, %b
  store i1 %isLess, ptr %out
  %least = select i1 %again, i32 %a, i32 %b
  ret i32 %least
}

; CHECK: %least = select i1 %isLess, i32 %a, i32 %b
