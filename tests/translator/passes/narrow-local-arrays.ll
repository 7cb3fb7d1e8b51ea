; One array only ever holds 32 bits, given that what is read from it does. In the other, a sum may carry.

define void @kernel(i64 %i, i64 %j, i64 %seed) {
  %fits = alloca [64 x i64]
  %carries = alloca [64 x i64]
  %low = and i64 %seed, 4294967295
  %from = getelementptr inbounds i64, ptr %fits, i64 %i
  %to = getelementptr inbounds i64, ptr %fits, i64 %j
  store i64 %low, ptr %fits
  %old = load i64, ptr %from
  %mixed = xor i64 %old, %low
  store i64 %mixed, ptr %to
  %place = getelementptr inbounds i64, ptr %carries, i64 %i
  %before = load i64, ptr %place
  %sum = add i64 %before, %low
  store i64 %sum, ptr %place
  %first = load i64, ptr %carries
  %again = load i64, ptr %fits
  call void @use(i64 %first, i64 %again)
  ret void
}

declare void @use(i64, i64)

; CHECK: %fits = alloca [64 x i32]
; CHECK: %carries = alloca [64 x i64]
; CHECK: getelementptr i32, ptr %fits, i64 %i
