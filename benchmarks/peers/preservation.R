# WGCNA's modulePreservation on two tables of samples x genes, with the first one's modules.
# Usage: Rscript preservation.R FOLDER PERMUTATIONS. Writes preservation.tsv, and prints CPU seconds.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(WGCNA))
setwd(arguments[1])
cohort <- function(file) list(data = as.matrix(read.delim(file, check.names = FALSE)))
cohorts <- list(first = cohort("first.tsv"), second = cohort("second.tsv"))
modules <- list(first = readLines("modules.txt"))
seconds <- system.time(capture.output(
  found <- modulePreservation(
    cohorts, modules, nPermutations = as.integer(arguments[2]), randomSeed = 1, verbose = 0,
    savePermutedStatistics = FALSE
  )
))
z <- found$preservation$Z[[1]][[2]]
write.table(
  data.frame(module = rownames(z), z_summary = z$Zsummary.pres), "preservation.tsv",
  sep = "\t", row.names = FALSE, quote = FALSE
)
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")
