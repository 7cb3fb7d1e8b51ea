; With its calls inlined, the kernel would have a loop and over 600 instructions. So its code moves to a function.

define void @kernel() {
  br label %loop
loop:
  call void @level3()
  call void @level3()
  call void @level3()
  %again = load volatile i1, ptr null
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @level3() {
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  ret void
}

define void @level2() {
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  ret void
}

define void @level1() {
  call void @level0()
  call void @level0()
  call void @level0()
  call void @level0()
  call void @level0()
  ret void
}

define void @level0() {
  ret void
}

; CHECK: define void @kernel()
; CHECK-NEXT: call void @body()
; CHECK-NEXT: ret void
; CHECK: define internal void @body()
; CHECK: call void @level3()
