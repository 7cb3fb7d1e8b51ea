; A check that was marked as provable always passes. Another stays.

declare void @rhizome.fault()

define void @kernel(i1 %fits, i1 %isNull) {
  br i1 %fits, label %next, label %fail, !rhizome.provable !{}
next:
  br i1 %isNull, label %fail, label %done
fail:
  call void @rhizome.fault()
  unreachable
done:
  ret void
}

; CHECK: br i1 true, label %next, label %fail
; CHECK: br i1 %isNull, label %fail, label %done
