; A read of one address is checked once, unless the loop synchronizes. One that moves is checked each time.

declare void @sanitizer.checkAccess(i64, i64, i64, i32, i64, i32)

define void @plain(i64 %base, i1 %isOver) {
entry:
  br label %loop
loop:
  %moving = phi i64 [ %base, %entry ], [ %next, %loop ]
  call void @sanitizer.checkAccess(i64 %base, i64 %moving, i64 4, i32 0, i64 0, i32 0)
  call void @sanitizer.checkAccess(i64 %base, i64 %base, i64 4, i32 0, i64 0, i32 0)
  %next = add i64 %moving, 4
  br i1 %isOver, label %end, label %loop
end:
  ret void
}

define void @synchronizing(i64 %base, i1 %isOver) {
entry:
  br label %loop
loop:
  call void @sanitizer.checkAccess(i64 %base, i64 %base, i64 4, i32 0, i64 0, i32 0)
  fence seq_cst
  br i1 %isOver, label %end, label %loop
end:
  ret void
}

; CHECK: %moving = phi
; CHECK-NEXT: call void @sanitizer.checkAccess(i64 %base, i64 %moving,
; CHECK: icmp ne i64 %base,
; CHECK: call void @sanitizer.checkAccess(i64 %base, i64 %base,
; CHECK-NEXT: store i64 %base, ptr %checked
; CHECK: define void @synchronizing
; CHECK: loop:
; CHECK-NEXT: call void @sanitizer.checkAccess(
