# Cox models of every 20th demo gene by R's survival package. From the repository's root:
#   Rscript tests/oracles/survival.R
expression <- read.delim("data/brca_expression.tsv.gz", row.names = 1, check.names = FALSE)
sheet <- read.delim("data/brca_samples.tsv", row.names = 1)
sheet <- sheet[which(sheet$survival_days >= 0 & !is.na(sheet$died)), ]

fit <- function(gene, unit) {
  x <- unlist(expression[gene, rownames(sheet)])
  x <- (x - mean(x)) / sqrt(mean((x - mean(x))^2))
  model <- survival::coxph(survival::Surv(sheet$survival_days %/% unit, sheet$died) ~ x)
  p_value <- summary(model)$logtest[["pvalue"]]
  data.frame(gene, unit, log_hazard_ratio = signif(coef(model)[[1]], 9), p_value = signif(p_value, 9))
}

# Whole years give many tied times.
cases <- expand.grid(gene = rownames(expression)[seq(1, nrow(expression), 20)], unit = c(1, 365))
fits <- do.call(rbind, Map(fit, as.character(cases$gene), cases$unit))
write.table(fits, "tests/oracles/survival.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
