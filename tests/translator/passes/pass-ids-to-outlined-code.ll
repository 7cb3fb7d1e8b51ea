; The kernel asks for the id, and a function that is not inlined reads it from a variable.

declare i64 @cl.get_global_id(i32)

define void @kernel() {
  %id = call i64 @outlined()
  ret void
}

define i64 @outlined() noinline {
  %id = call i64 @cl.get_global_id(i32 0)
  ret i64 %id
}

; CHECK: [[ID:%[0-9]+]] = call i64 @cl.get_global_id(i32 0)
; CHECK-NEXT: store i64 [[ID]], ptr @global_id0
; CHECK: define i64 @outlined()
; CHECK-NEXT: load i64, ptr @global_id0
