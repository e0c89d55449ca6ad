"""GloVe (Pennington et al. 2014): vectors whose dot products fit the log counts of word pairs."""
