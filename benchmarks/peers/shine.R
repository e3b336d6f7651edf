# The published SHINE pipeline: WGCNA's modules, then BDgraph in each module down the hierarchy.
#
#   Rscript shine.R MODULES_SCRIPT FOLDER SAMPLES SEED
# FOLDER holds `values`, a samples x genes matrix of doubles, row by row, and `conditions`, with one
# line a condition, parents first: its parent's line number (0 for none) and then its rows.
# The edges go to FOLDER/edges, with everything counted from 0, and the CPU seconds to standard
# output.

arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
suppressMessages(library(BDgraph))

path <- function(name) file.path(arguments[2], name)
numbers <- readBin(path("values"), "double", file.size(path("values")) / 8)
values <- matrix(numbers, nrow = as.integer(arguments[3]), byrow = TRUE)
conditions <- lapply(strsplit(readLines(path("conditions")), " "), as.integer)
set.seed(as.integer(arguments[4]))

# Each condition's genes x genes probabilities: the least over the modules that hold a pair.
learn <- function(values, conditions) {
  modules <- extend_modules(find_modules(values))
  if (length(modules) == 0) modules <- list(seq_len(ncol(values)))
  merged <- rep(list(matrix(NA_real_, ncol(values), ncol(values))), length(conditions))
  for (genes in modules) {
    posteriors <- list()
    for (i in seq_along(conditions)) {
      parent <- conditions[[i]][1]
      data <- scale(values[conditions[[i]][-1], genes])
      fit <- bdgraph.mpl(
        data,
        iter = 5000, g.prior = if (parent == 0) 0.5 else posteriors[[parent]],
        cores = 1, verbose = FALSE
      )
      upper <- unclass(fit$p_links)
      upper[lower.tri(upper, diag = TRUE)] <- 0
      posteriors[[i]] <- upper + t(upper)
      merged[[i]][genes, genes] <- pmin(merged[[i]][genes, genes], posteriors[[i]], na.rm = TRUE)
    }
  }
  merged
}

time <- system.time(capture.output(merged <- learn(values, conditions)))
edges <- do.call(rbind, lapply(seq_along(merged), function(i) {
  at <- which(merged[[i]] > 0.9 & upper.tri(merged[[i]]), arr.ind = TRUE)
  data.frame(
    condition = rep(i - 1, nrow(at)), a = at[, 1] - 1, b = at[, 2] - 1,
    probability = merged[[i]][at]
  )
}))
write.table(edges, path("edges"), sep = "\t", row.names = FALSE, quote = FALSE)
cat(time[["user.self"]] + time[["sys.self"]], "\n")
