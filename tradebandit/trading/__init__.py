"""What the trading jobs share: settings, prices made ready to trade, agents and their play."""
