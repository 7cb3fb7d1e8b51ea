; A variable whose address escapes goes to the buffer, and the other to local memory.

@confined = global [4 x i32] zeroinitializer #0
@escaping = global i64 0 #0
declare ptr @support.groupBlock(i64)

define void @kernel(ptr %out) {
  store i32 1, ptr @confined
  store ptr @escaping, ptr %out
  ret void
}
attributes #0 = { "rhizome-shared" }

; CHECK: call ptr @support.groupBlock(i64 256)
; CHECK: store i32 1, ptr addrspace(3) @confined
; CHECK: local memory bytes: 16
; CHECK: group block bytes: 256
