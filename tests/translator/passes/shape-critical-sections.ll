; The holder and the items that wait meet at one latch. What follows the release is outside the loop.

declare i32 @rhizome.beginHold()
declare void @rhizome.endHold()
declare i1 @attempt()
declare i32 @work()
declare void @after(i32)

define void @kernel() {
  %others = call i32 @rhizome.beginHold()
  br label %try
try:
  %won = call i1 @attempt()
  br i1 %won, label %hold, label %wait
wait:
  %failed = load atomic i32, ptr inttoptr (i64 256 to ptr) monotonic, align 4
  br label %try
hold:
  %result = call i32 @work()
  call void @rhizome.endHold()
  call void @after(i32 %result)
  ret void
}

; CHECK-NOT: call {{.*}} @rhizome.
; CHECK: wait:
; CHECK-NEXT: br label %[[PAUSE:[0-9]+]]
; CHECK: call i32 @work()
; CHECK: br label %[[LEAVE:[0-9]+]]
; CHECK: call void @after(i32 %{{[0-9]+}})
; CHECK: {{^}}[[LEAVE]]:
; CHECK-NEXT: store volatile i32 1, ptr %place
; CHECK-NEXT: br label %[[LATCH:[0-9]+]]
; CHECK: {{^}}[[PAUSE]]:
; CHECK-NEXT: store volatile i32 2, ptr %place
; CHECK-NEXT: br label %[[LATCH]]
; CHECK-NOT: reason
