; The helper is inlined, and its comparison stays as it was written.

define i1 @kernel(i64 %i) {
  %fits = call i1 @atMost(i64 %i)
  ret i1 %fits
}

define internal i1 @atMost(i64 %i) {
  %fits = icmp ule i64 %i, 9
  ret i1 %fits
}

; CHECK: define i1 @kernel
; CHECK-NEXT: icmp ule i64 %i, 9
; CHECK-NOT: @atMost
