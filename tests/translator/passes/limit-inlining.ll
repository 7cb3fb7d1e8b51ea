; Inlining everything would give over 4,000 instructions, so the functions that add most stay calls.

define void @level6() {
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  ret void
}

define void @level5() {
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  ret void
}

define void @level4() {
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  ret void
}

define void @level3() {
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
  ret void
}

define void @level1() {
  call void @level0()
  call void @level0()
  call void @level0()
  call void @level0()
  ret void
}

define void @level0() {
  ret void
}

; CHECK: define void @level4() {
; CHECK: Function Attrs: noinline
; CHECK-NEXT: define void @level3()
; CHECK: define void @level2() {
