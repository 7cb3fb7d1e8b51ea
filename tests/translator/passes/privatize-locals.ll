; One local is passed to a function that also gets a pointer into the buffer. The other's address is stored there.

define void @kernel(ptr %field) {
  %passed = alloca i32
  %published = alloca i32
  call void @clear(ptr %passed)
  call void @clear(ptr %field)
  store ptr %published, ptr %field
  ret void
}

define internal void @clear(ptr %place) {
  store i32 0, ptr %place
  ret void
}

; CHECK: alloca [4 x i8], align 4, addrspace(5)
; CHECK: %published = alloca i32
; CHECK: call void @clear(ptr inttoptr (i64 4611686018427387904 to ptr))
; CHECK: icmp uge i64 {{.*}}, 4611686018427387904
; CHECK: store i32 0, ptr addrspace(5)
; CHECK: store i32 0, ptr %place
