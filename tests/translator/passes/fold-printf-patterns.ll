; The only pattern is "x%d", so only the bit of 'd' is set: 100 is bit 36 of the second word.

@pattern = constant [4 x i8] c"x%d\00"

declare void @rhizome.notePattern(ptr)
declare i64 @rhizome.patternCharacters(i32)

define void @kernel(ptr %out) "rhizome-kernel" {
  call void @format(ptr %out, ptr @pattern)
  ret void
}

define void @format(ptr %out, ptr %pattern) {
  call void @rhizome.notePattern(ptr %pattern)
  %signs = call i64 @rhizome.patternCharacters(i32 0)
  store volatile i64 %signs, ptr %out
  %letters = call i64 @rhizome.patternCharacters(i32 1)
  store volatile i64 %letters, ptr %out
  ret void
}

; CHECK: define void @format(
; CHECK-NEXT: store volatile i64 0
; CHECK-NEXT: store volatile i64 68719476736
