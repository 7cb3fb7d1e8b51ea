; A count of bits in 128 takes three of the inner passes.

define i64 @kernel(ptr %wide) {
  %value = load i128, ptr %wide, align 8
  %ones = call i128 @llvm.ctpop.i128(i128 %value)
  %narrow = trunc i128 %ones to i64
  ret i64 %narrow
}

; CHECK: define i64 @kernel
; CHECK-COUNT-2: load i64
; CHECK-COUNT-2: call i64 @cl.popcount
; CHECK: ret i64
