; The leading 64 bits are converted, and then scaled.

define double @kernel(i128 %wide) {
  %real = uitofp i128 %wide to double
  ret double %real
}

; CHECK: call i128 @llvm.ctlz
; CHECK: uitofp i64
; CHECK: call double @llvm.ldexp
