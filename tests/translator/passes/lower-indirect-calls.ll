; A call through a pointer becomes a switch over the functions of its type.
; BEFORE: number-functions

@table = constant [2 x ptr] [ptr @fits, ptr @differs]
declare i32 @fits(i32)
declare i32 @differs(float)

define i32 @kernel(ptr %pointer) {
  %result = call i32 %pointer(i32 1)
  ret i32 %result
}

; CHECK: call i32 @dispatch(i32 1, ptr %pointer)
; CHECK: switch i64
; CHECK-NEXT: i64 2, label
; CHECK-NEXT: ]
; CHECK: call void @rhizome.fault
; CHECK: call i32 @fits(
