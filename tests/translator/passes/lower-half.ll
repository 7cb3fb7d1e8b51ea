; A half is its bits. Arithmetic is done in `float`, and a negation on the bits.

define i16 @kernel(i16 %bits) {
  %x = bitcast i16 %bits to half
  %square = fmul half %x, %x
  %negated = fneg half %square
  %result = bitcast half %negated to i16
  ret i16 %result
}

; CHECK: define i16 @kernel
; CHECK-NOT: half
; CHECK: call float @llvm.rint.f32
; CHECK: %negated = xor i16 %square, -32768
; CHECK-NEXT: ret i16 %negated
