; The 32-bit engine is only drawn from. The kernel reads the state of the other.

declare void @support.renewWord32.early(ptr)
declare void @support.renewWord64.early(ptr)

define internal void @_ZNSt23mersenne_twister_engineImLm32ELm624ELm397ELm31ELm2567483615ELm11ELm4294967295ELm7ELm2636928640ELm15ELm4022730752ELm18ELm1812433253EEclEv(ptr %hidden) {
  store i64 1, ptr %hidden
  ret void
}

define internal void @_ZNSt23mersenne_twister_engineImLm64ELm312ELm156ELm31ELm13043109905998158313ELm29ELm6148914691236517205ELm17ELm8202884508482404352ELm37ELm18444473444759240704ELm43ELm6364136223846793005EEclEv(ptr %seen) {
  store i64 1, ptr %seen
  ret void
}

define i64 @kernel() {
  %narrow = alloca [625 x i64]
  %wide = alloca [313 x i64]
  call void @_ZNSt23mersenne_twister_engineImLm32ELm624ELm397ELm31ELm2567483615ELm11ELm4294967295ELm7ELm2636928640ELm15ELm4022730752ELm18ELm1812433253EEclEv(ptr %narrow)
  call void @_ZNSt23mersenne_twister_engineImLm64ELm312ELm156ELm31ELm13043109905998158313ELm29ELm6148914691236517205ELm17ELm8202884508482404352ELm37ELm18444473444759240704ELm43ELm6364136223846793005EEclEv(ptr %wide)
  %word = load i64, ptr %wide
  ret i64 %word
}

; CHECK: call void @support.renewWord32.early(ptr %hidden)
; CHECK-NOT: call void @support.renewWord64.early
