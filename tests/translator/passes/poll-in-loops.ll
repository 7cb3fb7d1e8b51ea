; A loop that may be long polls at each turn. One with a count polls before it starts, and a short one not at all.

define void @kernel(ptr %flag, i64 %count) {
entry:
  br label %short
short:
  %i = phi i64 [ 0, %entry ], [ %nextI, %short ]
  %nextI = add i64 %i, 1
  %isShortOver = icmp eq i64 %nextI, 8
  br i1 %isShortOver, label %between, label %short
between:
  br label %counted
counted:
  %j = phi i64 [ 0, %between ], [ %nextJ, %counted ]
  %nextJ = add i64 %j, 1
  %isCountOver = icmp eq i64 %nextJ, %count
  br i1 %isCountOver, label %endless, label %counted
endless:
  br label %endless
}

; CHECK: short:
; CHECK-NOT: @recentTurns
; CHECK: between:
; CHECK: %isLong.var = icmp uge
; CHECK: call i1 @support.mustStop()
; CHECK: call void @rhizome.fault(
; CHECK: counted:
; CHECK: br i1 %isLong.var
; CHECK: call i1 @support.mustStop()
; CHECK: endless:
; CHECK-NEXT: load i32, ptr @recentTurns
; CHECK: call i1 @support.mustStop()
; CHECK: define internal i1 @support.mustStop()
; CHECK: call ptr addrspace(1) @arg.stopFlag()
; CHECK: call i64 @arg.mostTurns()
