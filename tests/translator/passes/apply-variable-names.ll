; A value takes the name of the variable that held it.
; BEFORE: record-variable-names,promote-locals

declare i32 @measure()

define i32 @kernel() !dbg !10 {
  %depth = alloca i32
  %call = call i32 @measure(), !dbg !11
  store i32 %call, ptr %depth
  %loaded = load i32, ptr %depth
  ret i32 %loaded
}

!llvm.dbg.cu = !{!12}
!llvm.module.flags = !{!14}
!10 = distinct !DISubprogram(name: "kernel", file: !13, line: 5, spFlags: DISPFlagDefinition, unit: !12)
!11 = !DILocation(line: 7, column: 3, scope: !10)
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !13, emissionKind: LineTablesOnly)
!13 = !DIFile(filename: "kernel.cpp", directory: "")
!14 = !{i32 2, !"Debug Info Version", i32 3}

; CHECK: %depth.var = call i32 @measure()
; CHECK-NOT: #dbg_value
