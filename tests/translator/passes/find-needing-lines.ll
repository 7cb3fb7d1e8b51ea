; One work-item may write the message and then the flag, while another reads the flag and then the message.

define void @kernel(ptr %message, ptr %flag) "rhizome-kernel" {
  store i32 7, ptr %message
  %isSet = atomicrmw xchg ptr %flag, i32 1 acq_rel
  %read = load i32, ptr %message
  %sum = add i32 %read, %isSet
  store i32 %sum, ptr %message
  ret void
}

; CHECK: orders memory between groups: 1
