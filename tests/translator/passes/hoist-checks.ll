; One test before the loop chooses a copy that has no check.

declare void @rhizome.fault(i32, i32)

define void @kernel(ptr %data, i64 %count, i64 %size) mustprogress {
entry:
  br label %head
head:
  %k = phi i64 [0, %entry], [%next, %body]
  %fits = icmp ult i64 %k, %size
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i64, ptr %data, i64 %k
  store i64 0, ptr %element
  %next = add i64 %k, 1
  %stays = icmp ne i64 %next, %count
  br i1 %stays, label %head, label %done
fail:
  call void @rhizome.fault(i32 0, i32 0)
  unreachable
done:
  ret void
}

; CHECK: %isSafe = icmp ult i64 {{.*}}, %size
; CHECK-NEXT: br i1 %isSafe
; CHECK: br i1 %fits, label %body, label %fail, !rhizome.hoisted
; CHECK-NOT: label %fail
; CHECK: store i64 0
; CHECK-NOT: label %fail
; CHECK: store i64 0
