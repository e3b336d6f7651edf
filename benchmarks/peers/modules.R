# SHINE's modules by WGCNA, dynamicTreeCut and MASS.
#
# Source this file for `find_modules` and `extend_modules`, or run it:
#   Rscript modules.R VALUES SAMPLES OUT [CORRELATION DEEP_SPLIT MIN_SIZE MERGE_HEIGHT]
# VALUES holds a samples x genes matrix of doubles, row by row. The result goes to the folder OUT,
# and the CPU seconds to standard output.

invisible(capture.output(suppressMessages(library(WGCNA))))

# `values` is samples x genes. Returns the power, its fits, each gene's label (0 for none), and the
# genes x modules matrices mm1, mm2 and posterior.
find_modules <- function(values, correlation = "bicor", deep_split = 4, min_size = 10,
                         merge_height = 0) {
  name <- if (correlation == "bicor") "bicor" else "cor"
  correlate <- getExportedValue("WGCNA", name)
  capture.output(scale_free <- suppressWarnings(
    pickSoftThreshold(values, powerVector = 1:20, RsquaredCut = 0.8, corFnc = correlate)
  ))
  power <- if (is.na(scale_free$powerEstimate)) 6 else scale_free$powerEstimate
  distances <- TOMdist(adjacency(values, power = power, corFnc = name), verbose = 0)
  tree <- fastcluster::hclust(as.dist(distances), method = "average")
  labels <- as.vector(dynamicTreeCut::cutreeHybrid(
    tree, distances,
    deepSplit = deep_split, minClusterSize = min_size, pamRespectsDendro = FALSE, verbose = 0
  )$labels)
  if (merge_height > 0) {
    labels <- mergeCloseModules(
      values, labels,
      cutHeight = merge_height, useAbs = TRUE, relabel = TRUE, verbose = 0
    )$colors
  }

  modules <- seq_len(max(labels))
  mm1 <- mm2 <- posterior <- matrix(0, ncol(values), length(modules))
  if (length(modules) > 0) {
    components <- lapply(modules, function(m) svd(scale(values[, labels == m]), nu = 2, nv = 0)$u)
    memberships <- abs(correlate(values, do.call(cbind, components)))
  }
  for (m in modules) {
    points <- memberships[, 2 * m - 1:0]
    mm1[, m] <- points[, 1]
    mm2[, m] <- points[, 2]
    posterior[, m] <- if (all(labels == m)) 1 else {
      predict(MASS::qda(points, labels == m, prior = c(0.5, 0.5)), points)$posterior[, "TRUE"]
    }
  }
  list(
    power = power, r_squared = scale_free$fitIndices$SFT.R.sq, labels = labels,
    mm1 = mm1, mm2 = mm2, posterior = posterior
  )
}

# The columns of each module's genes at `mp`. Genes that join no module are dropped, as published.
extend_modules <- function(found, mp = 0.9) {
  lapply(seq_len(max(found$labels)), function(m) {
    which(found$labels == m | found$posterior[, m] >= mp)
  })
}

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  numbers <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
  values <- matrix(numbers, nrow = as.integer(arguments[2]), byrow = TRUE)
  options <- lapply(arguments[-(1:3)], type.convert, as.is = TRUE)
  time <- system.time(found <- do.call(find_modules, c(list(values), options)))
  for (part in names(found)) writeBin(as.double(found[[part]]), file.path(arguments[3], part))
  cat(time[["user.self"]] + time[["sys.self"]], "\n")
}
