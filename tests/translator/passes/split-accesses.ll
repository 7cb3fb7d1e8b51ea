; A load that is not aligned becomes two that are.

define i32 @kernel(ptr %place) {
  %value = load i32, ptr %place, align 2
  ret i32 %value
}

; CHECK-COUNT-2: load i16, {{.*}} align 2
; CHECK: shl i32 {{.*}}, 16
; CHECK: %value = or i32
