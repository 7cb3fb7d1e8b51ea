; A kernel's dispatcher keeps the target that the kernel makes, and loses one that it can never meet.

define internal i32 @made() !rhizome.target !0 {
  ret i32 1
}

define internal i32 @other() !rhizome.target !1 {
  ret i32 2
}

define internal i32 @dispatch(i64 %target) "rhizome-dispatcher" {
  switch i64 %target, label %unknown [
    i64 2, label %first
    i64 4, label %second
  ]
unknown:
  unreachable
first:
  %one = call i32 @made()
  ret i32 %one
second:
  %two = call i32 @other()
  ret i32 %two
}

define i32 @kernel(i64 %target) "rhizome-kernel" !rhizome.makes !0 {
  %result = call i32 @dispatch(i64 %target)
  ret i32 %result
}

!0 = !{!"0"}
!1 = !{!"1"}

; CHECK: switch i64
; CHECK-NEXT: i64 2, label
; CHECK-NEXT: ]
; CHECK: call i32 @made()
; CHECK-NOT: call i32 @other()
