# Eigengenes by WGCNA, moderated t-tests by limma and cluster-robust slopes by clubSandwich, on the
# demo's first 12 Basal and 12 LumB tumours and every 10th gene. From the repository's root:
#   Rscript tests/oracles/activity.R
expression <- read.delim("data/brca_expression.tsv.gz", row.names = 1, check.names = FALSE)
sheet <- read.delim("data/brca_samples.tsv", row.names = 1)
samples <- c(head(rownames(sheet)[sheet$pam50 == "Basal"], 12), head(rownames(sheet)[sheet$pam50 == "LumB"], 12))
values <- as.matrix(expression[seq(1, nrow(expression), 10), samples])
basal <- rep(1:0, each = 12)
age <- sheet[samples, "age"]
rows <- function(what, names, numbers) data.frame(what, name = names, value = signif(as.vector(numbers), 10))

moderated <- function(design) limma::eBayes(limma::lmFit(values, design))$p.value[, "basal"]
pair <- factor(rep(1:12, 2))

# Subjects of one to three samples, some on both sides.
subject <- c(1, 1, 1, 2, 2, 3:9, 8, 9, 10, 10, 11:18)
robust <- apply(values, 1, function(y) {
  test <- clubSandwich::coef_test(lm(y ~ age + basal), "CR2", cluster = subject)
  test$p_Satt[2]
})

eigengenes <- WGCNA::moduleEigengenes(t(values), rep_len(1:2, nrow(values)))$eigengenes
write.table(
  rbind(
    rows("unpaired", rownames(values), moderated(model.matrix(~basal))),
    rows("paired", rownames(values), moderated(model.matrix(~ basal + pair))),
    rows("age", rownames(values), robust),
    rows("M1", samples, eigengenes$ME1),
    rows("M2", samples, eigengenes$ME2)
  ),
  "tests/oracles/activity.tsv",
  sep = "\t", quote = FALSE, row.names = FALSE
)
