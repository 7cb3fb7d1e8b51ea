; The loop ends on a count, and no longer on a comparison of pointers.

define void @kernel(ptr %begin, ptr %end) mustprogress {
entry:
  br label %loop
loop:
  %cursor = phi ptr [%begin, %entry], [%next, %loop]
  store i32 0, ptr %cursor
  %next = getelementptr inbounds i32, ptr %cursor, i64 1
  %stays = icmp ne ptr %next, %end
  br i1 %stays, label %loop, label %done
done:
  ret void
}

; CHECK: [[FEWER:%[0-9]+]] = sub i64 %tripsLeft.var, 1
; CHECK-NEXT: [[MORE:%[0-9]+]] = icmp ne i64 [[FEWER]], 0
; CHECK-NEXT: br i1 [[MORE]], label %loop
