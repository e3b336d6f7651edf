# WGCNA's modulePreservation of given modules in a second set of samples.
#   Rscript preservation.R FOLDER PERMUTATIONS
# FOLDER holds first.tsv and second.tsv (samples x genes) and labels.txt. Prints the CPU seconds.

invisible(capture.output(suppressMessages(library(WGCNA))))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
sides <- list(
  first = list(data = as.matrix(read.delim("first.tsv"))),
  second = list(data = as.matrix(read.delim("second.tsv")))
)
labels <- list(first = scan("labels.txt", quiet = TRUE))
taken <- system.time(capture.output(modulePreservation(
  sides, labels,
  nPermutations = as.integer(arguments[2]), savePermutedStatistics = FALSE, verbose = 0
)))
cat(taken[["user.self"]] + taken[["sys.self"]])
