; A local whose address escapes goes on the stack, and the other is private.

declare ptr @support.itemStack()

define void @kernel(ptr %out) {
  %confined = alloca i32
  %escaping = alloca [8 x i64], align 8
  store i32 1, ptr %confined
  store ptr %escaping, ptr %out
  ret void
}

; CHECK: %escaping = getelementptr inbounds i8, ptr %stack, i64 0
; CHECK: store i32 1, ptr addrspace(5) %confined
; CHECK: stack bytes: 64
