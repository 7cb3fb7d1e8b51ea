; A constant's address becomes a number.

@word = internal constant [3 x i8] c"ab\00"

define ptr @kernel() {
  ret ptr @word
}

; CHECK: ret ptr inttoptr (i64 [[ADDRESS:[0-9]+]] to ptr)
; CHECK: static word: 3 bytes at [[ADDRESS]]
