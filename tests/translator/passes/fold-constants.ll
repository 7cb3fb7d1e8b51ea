; A branch on a constant goes, with the call behind it.

declare void @hostOnly()

define void @kernel() {
  %isHost = xor i1 true, true
  br i1 %isHost, label %host, label %done
host:
  call void @hostOnly()
  br label %done
done:
  ret void
}

; CHECK: define void @kernel()
; CHECK-NOT: call
; CHECK: ret void
