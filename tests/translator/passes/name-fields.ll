; The class comes from the alias metadata. passes_test.cpp describes `Body`.

define float @kernel(ptr %body) {
  %field = getelementptr inbounds i8, ptr %body, i64 4
  %1 = load float, ptr %field, !tbaa !0
  ret float %1
}
!0 = !{!1, !2, i64 4}
!1 = !{!"_ZTS4Body", !2, i64 0, !2, i64 4}
!2 = !{!"float", !3, i64 0}
!3 = !{!"root"}

; CHECK: %mass.member = load float, {{.*}} !rhizome.offsets ![[NAMES:[0-9]+]]
; CHECK: ![[NAMES]] = !{!"Body_mass", i64 4}
