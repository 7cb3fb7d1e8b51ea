; The arithmetic is done in `double`.

define double @kernel(double %x) {
  %wide = fpext double %x to x86_fp80
  %square = fmul x86_fp80 %wide, %wide
  %narrow = fptrunc x86_fp80 %square to double
  ret double %narrow
}

; CHECK: %square = fmul double %x, %x
; CHECK-NEXT: ret double %square
