; A short loop over an array within an element is unrolled, so that each access names one field. Without type tables no
; array is known, so tests/driver/layout_test.cpp has the choices of layout.

declare i64 @cl.get_global_id(i32)
declare ptr @unknown()

define void @kernel() {
start:
  %array = call ptr @unknown()
  %id = call i64 @cl.get_global_id(i32 0)
  br label %loop
loop:
  %k = phi i64 [ 0, %start ], [ %next, %loop ]
  %field = getelementptr inbounds [2 x i32], ptr %array, i64 %id, i64 %k
  store i32 7, ptr %field
  %next = add i64 %k, 1
  %goesOn = icmp ult i64 %next, 2
  br i1 %goesOn, label %loop, label %done
done:
  ret void
}

; CHECK-NOT: phi
; CHECK: ptr %array, i64 %id, i64 0
; CHECK: ptr %array, i64 %id, i64 1
