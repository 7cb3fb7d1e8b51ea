; A constant of type `long double` is folded too, and then what depends on it.

define i64 @kernel() {
  %bits = call x86_fp80 @llvm.log2.f80(x86_fp80 0xK40028000000000000000)
  %whole = fptoui x86_fp80 %bits to i64
  %twice = mul i64 %whole, 2
  ret i64 %twice
}

; CHECK: ret i64 6
